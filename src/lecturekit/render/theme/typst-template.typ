#let lk-primary = rgb("PRIMARY")
#let lk-accent = rgb("ACCENT")
#let lk-ink = rgb("#1d2530")
#let lk-muted = rgb("#566170")
#let lk-rule = rgb("#d9dee5")
#let lk-wash = rgb("#f5f7f9")
#let lk-box-colours = (
  answer: rgb("#1b6b4a"), tip: rgb("#1b6b4a"), speaker: lk-muted,
  caveat: lk-accent, warning: lk-accent, caution: lk-accent, important: rgb("#a3262a"),
)

// Ruled space for a handwritten answer. Up to twelve lines stay on one page.
#let lk-lines(count) = block(width: 100%, above: 0.3em, below: 1.6em, {
  let stroke = 0.4pt + lk-muted.lighten(35%)
  let rule = block(width: 100%, spacing: 0pt, breakable: false, inset: (top: 8.5mm), line(length: 100%, stroke: stroke))
  let first-count = if count <= 12 { count } else { 4 }
  block(width: 100%, spacing: 0pt, breakable: false, rule * first-count)
  rule * (count - first-count)
})

// A field for a handwritten number. It is no taller than the text, or a list's marker would rise.
#let lk-blank() = box(
  width: 3.2cm, height: 0.66em + 2.8mm, baseline: 2.8mm, outset: (top: 1.5mm, x: -0.15em),
  radius: 1.5pt, fill: white, stroke: 0.6pt + lk-muted,
)

#let lk-response(body) = block(width: 100%, above: 1.5em, {
  text(fill: lk-muted)[Answer:]
  h(0.5em)
  body
})

// Circles where one choice is to be marked, and squares where several may be.
#let lk-choice-mark(multiple, is-filled) = box(
  width: 1.05em, height: 0.66em, outset: (y: 0.195em), radius: if multiple { 1pt } else { 50% },
  stroke: 0.7pt + lk-ink, fill: if is-filled { lk-ink } else { white },
)
#let lk-choices(multiple: false, correct: (), key: none, instruction, ..choices) = {
  let body = {
    block(sticky: true, below: 1em, text(fill: lk-muted, instruction))
    enum(
      indent: 0pt, body-indent: 0.4em, number-align: start + top, spacing: 1em,
      numbering: number => lk-choice-mark(multiple, number - 1 in correct) + h(0.6em) + numbering("(a)", number),
      ..choices,
    )
    key
  }
  layout(size => block(width: 100%, breakable: measure(body, width: size.width).height > 12cm, body))
}

#let lk-box(kind, title: none, lines: 0, max-unbroken: 5cm, body) = {
  let colour = lk-box-colours.at(kind, default: lk-primary)
  let frame(breakable) = block(
    width: 100%, above: 1.2em, below: 1.2em, breakable: breakable,
    inset: (x: 11pt, y: if kind == "statement" { 3pt } else { 9pt }), stroke: (left: 2pt + colour),
    fill: if kind != "statement" { colour.lighten(95%) },
  )[
    #set text(size: 0.96em)
    #block(sticky: true, below: 0.75em, text(weight: "semibold", fill: colour, title))
    #body
  ]
  // A short box stays on one page.
  let framed = layout(size => frame(measure(frame(true), width: size.width).height > max-unbroken))
  if lines == 0 { framed } else { block(width: 100%, sticky: true, framed) + lk-lines(lines) }
}

// The title stands beside the code, so that a page of the appendix holds about eight listings.
#let lk-listing(title: none, body) = block(spacing: 5pt, {
  show raw.where(block: true): set block(inset: (x: 5pt, y: 4.5pt))
  show raw.where(block: true): set par(leading: 0.42em)
  layout(size => block(breakable: measure(body, width: size.width).height > 7cm, grid(
    columns: (1.6cm, 1fr), column-gutter: 4pt,
    pad(top: 4pt, par(leading: 0.45em, text(size: 8pt, weight: "semibold", hyphenate: true, title))), body,
  )))
})
#let lk-table(tight: false, columns: auto, align: auto, heading, ..rows) = {
  set table(inset: (x: 0.4em, y: 0.45em)) if tight
  show table.cell: set text(size: if tight { 0.92em } else { 1em })
  // A word that is too long for any column may break anywhere.
  show regex("\\S{25,}"): it => it.text.clusters().map(box).join()
  let body = table(
    columns: columns, align: align,
    table.header(..heading), table.hline(), ..rows.pos().flatten(),
  )
  // A short table stays on one page.
  block(width: 100%, above: 0.9em, below: 1.1em, layout(size => block(
    breakable: measure(body, width: size.width).height > 7cm, body,
  )))
}
#let lk-caption(title: none, body) = block(width: 100%, above: 0.9em, below: 0.9em, sticky: true, {
  show regex("^(Figure|Table|Listing) A?\\d+:"): set text(weight: "semibold", fill: lk-ink)
  text(size: 0.9em, fill: lk-muted, body)
})
#let lk-footnote(title: none, body) = block(
  width: 100%, above: 0.7em, align(left, text(size: 0.85em, fill: lk-muted, body)),
)
#let lk-small(title: none, body) = text(size: 0.85em, fill: lk-muted, body)
#let lk-float(title: none, body) = block(width: 100%, above: 1.4em, below: 1.4em, {
  show box: it => if it.body != none and it.body.func() == image { h(1fr) + it + h(1fr) } else { it }
  body
})
// Keeps the words that lead into an equation on its page.
#let lk-lead(body) = block(sticky: true, width: 100%, body)
#let lk-references(title: none, body) = {
  set block(spacing: 0.9em)
  text(size: 0.95em, body)
}

// No font has a hat as wide as a label, so wide ones are drawn.
#let hat(body) = context {
  let wide = measure(math.equation(body)).width
  if wide < 2em.to-absolute() { return math.hat(body) }
  let mark = curve(stroke: 0.5pt + lk-ink, curve.move((0pt, 2.6pt)), curve.line((wide / 2, 0pt)), curve.line((wide, 2.6pt)))
  math.class("normal", math.attach(math.limits(body), t: box(mark)))
}

#let accent(body, mark) = if mark in ("\u{302}", [\u{302}]) { hat(body) } else { math.accent(body, mark) }

#let lk-inline(alt, body) = {
  set math.equation(alt: alt)
  body
}

// An equation that is wider than the page is set smaller.
#let lk-display(alt, numbered: false, number: none, body) = block(width: 100%, layout(size => {
  set math.equation(alt: alt)
  // A fixed number must not step the counter of the other equations.
  if number != none { place(right + horizon, "(" + number + ")") }
  let room = size.width - if numbered or number != none { 50pt } else { 0pt }
  set text(size: 1em * calc.min(1, room / calc.max(measure(body).width, 1pt)))
  set math.equation(numbering: "(1)") if numbered
  body
}))

#let lk-handout(
  title: none, subtitle: none, course: none, edition: none, abstract: none, authors: (),
  date: none, logo: none, lang: "en", size: 10.5pt, numbered: true, contents: true,
  masthead: true, header-suffix: none, shows-page-count: true, doc,
) = {
  set document(title: title, author: authors.map(content-to-string).filter(it => it != none), date: none)
  set text(font: ("Source Sans Pro", "STIX Two Math"), size: size, fill: lk-ink, lang: lang.split("-").first())
  set par(leading: 0.72em, spacing: 1.15em)
  set strong(delta: 200)
  show math.equation.where(block: true): set block(above: 1.2em, below: 1.2em)
  set list(indent: 0.4em, marker: text(fill: lk-primary)[•], spacing: 0.85em)
  set enum(indent: 0.2em, spacing: 0.85em)
  show regex("\\b[pr] [=<>] −?\\d\\.\\d+"): box
  // A line that broke after the sign would leave a positive amount on the next.
  show regex("−\\p{Sc}[\\d,.]*\\d"): box
  show link: set text(fill: lk-primary)
  show ref: set text(fill: lk-primary)
  show math.equation: set text(font: "STIX Two Math")
  show quote.where(block: true): it => block(inset: (left: 11pt, y: 3pt), stroke: (left: 2pt + lk-rule), it.body)

  show raw: set text(font: ("DejaVu Sans Mono", "Source Sans Pro"))
  show raw.where(block: true): set text(size: 7.2pt)
  show raw.where(block: true): set par(leading: 0.5em)
  show raw.where(block: true): set block(fill: lk-wash, inset: 8pt, radius: 2pt, width: 100%)

  set heading(numbering: (..n) => if n.pos().len() < 3 { numbering("1.1", ..n) }) if numbered
  show heading: set text(weight: "semibold")
  show heading.where(level: 1): set text(size: 15.5pt, fill: lk-primary)
  show heading.where(level: 1): set block(above: 1.7em, below: 0.9em)
  show heading.where(level: 2): set text(size: 12pt)
  show heading.where(level: 2): set block(above: 1.6em, below: 0.9em)

  show figure.where(kind: "quarto-float-tbl"): set align(left)
  show figure: set block(above: 1.5em, below: 1.5em)
  // Without this, the rows of a long table are printed on top of each other.
  show figure.where(kind: "quarto-float-tbl"): set block(breakable: true)
  show figure.where(kind: "quarto-float-tbl"): it => layout(size => block(
    breakable: measure(it.body, width: size.width).height > 7cm, it,
  ))
  show figure.caption: it => block(width: 100%, above: 0pt, below: 0pt, sticky: it.position == top, align(left)[
    #set text(size: 0.9em, fill: lk-muted)
    #set par(leading: 0.6em)
    // Only what has a label has a number.
    #if type(it.kind) == str {
      text(weight: "semibold", fill: lk-ink)[#it.supplement #context it.counter.display(it.numbering):]
    }
    #it.body
  ])

  set table(inset: (x: 0.7em, y: 0.45em), stroke: none, fill: (_, y) => if calc.even(y) and y > 0 { lk-wash })
  set table.hline(stroke: 0.5pt + lk-ink)
  show table: set text(size: 9.3pt, number-width: "tabular", hyphenate: false)
  show table: set par(leading: 0.5em, justify: false)
  show table: it => block(above: 1.3em, below: 1.3em, stroke: (y: 0.8pt + lk-ink), it)
  show table.cell.where(y: 0): set text(weight: "semibold")
  show table.cell.where(y: 0): set align(bottom)
  set table.cell(breakable: false)

  set page(
    header: context if here().page() > 1 or not masthead {
      set text(size: 8.5pt, fill: lk-muted)
      grid(columns: (auto, 1fr), gutter: 2em, course, align(right, title + header-suffix))
    },
    footer: context {
      set text(size: 8.5pt, fill: lk-muted)
      text(fill: lk-accent, edition)
      h(1fr)
      counter(page).display(if shows-page-count { "1 / 1" } else { "1" }, both: shows-page-count)
    },
  )

  if masthead { grid(
    columns: (1fr, auto), column-gutter: 1.5em,
    {
      if course != none { block(below: 1.1em, text(weight: "semibold", fill: lk-accent, course)) }
      set par(leading: 0.4em)
      block(below: 1.2em, text(size: 25pt, weight: "semibold", fill: lk-primary, title))
      if subtitle != none { block(below: 1.2em, text(size: 13.5pt, fill: lk-muted, subtitle)) }
      text(fill: lk-muted, (..authors, date, edition).filter(it => it != none).join([ · ]))
    },
    if logo != none { pdf.artifact(box(width: 3.6cm, align(right, image(logo, height: 1.6cm, fit: "contain")))) },
  ) }
  if masthead { block(above: 1.2em, below: 1.4em, line(length: 100%, stroke: 1.2pt + lk-primary)) }
  if abstract != none { block(below: 1.4em, abstract) }
  if contents {
    set text(size: 0.95em)
    show link: set text(fill: lk-ink)
    set outline.entry(fill: repeat(text(fill: lk-muted.lighten(40%))[.], gap: 0.25em))
    block(below: 2em, outline(title: none, depth: 1))
  }
  doc
}
