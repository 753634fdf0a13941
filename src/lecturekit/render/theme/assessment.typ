
// What the student fills in at the top of a handout, beside the total of the points.
#let lk-candidate(total) = block(above: 0pt, below: 1.8em, width: 100%, {
  let field(label) = {
    text(fill: lk-muted, label)
    h(0.5em)
    box(width: 1fr, height: 7mm, stroke: (bottom: 0.5pt + lk-muted), outset: (bottom: 1.5pt))
  }
  grid(
    columns: (5fr, 4fr, auto), column-gutter: 1.3em, align: bottom,
    field[Name], field[Student number], strong[Total: #total],
  )
})

// A long, narrow table, such as the rows of the data, continues beside itself.
#let lk-whole-table = lk-table
#let lk-table(heading, ..arguments) = {
  let (rows, options) = (arguments.pos(), arguments.named())
  let build(part) = lk-whole-table(..options, heading, ..part)
  if rows.len() <= 15 or type(options.columns) != int { return build(rows) }
  layout(size => {
    let gutter = 14pt
    let width = measure(table(columns: options.columns, ..heading, ..rows.flatten())).width
    let count = calc.clamp(calc.floor((size.width + gutter) / (width + gutter)), 1, calc.ceil(rows.len() / 10))
    let parts = rows.chunks(calc.ceil(rows.len() / count))
    if parts.len() == 1 or parts.first().len() > 34 { return build(rows) }
    block(breakable: false, grid(columns: (width,) * parts.len(), column-gutter: gutter, ..parts.map(build)))
  })
}

// Starts a variant's section of the key. Its heading is the bookmark.
#let lk-variant(title, total) = block(
  width: 100%, above: 2.4em, below: 0.8em, sticky: true,
  grid(columns: (1fr, auto), column-gutter: 1em, align: bottom, heading(title), [Total: #total]),
)

// The key's denser forms of `lk-box` and `lk-choices`.
#let lk-key-box(kind, title: none, ..options, body) = {
  let colour = lk-box-colours.at(kind, default: lk-primary)
  block(
    width: 100%, above: if kind == "answer" { 0.6em } else { 1.1em }, below: 0.6em,
    inset: (left: 8pt, y: 1.5pt), stroke: (left: 1.5pt + colour),
    block(sticky: true, below: 0.6em, text(weight: "semibold", fill: colour, title)) + body,
  )
}
#let lk-key-choices(multiple: false, correct: (), key: none, instruction, ..choices) = par(leading: 0.7em,
  choices.pos().enumerate().map(((index, choice)) => box({
    lk-choice-mark(multiple, index in correct) + h(0.4em) + numbering("(a)", index + 1)
    [~] + if index in correct { strong(choice) } else { choice }
  })).join(h(1.5em, weak: true)),
)

// The key is compiled in chunks, of which this one starts at the page `first-page`.
#let lk-key(first-page, ..arguments, doc) = {
  set page(margin: (x: 2.2cm, top: 2.2cm, bottom: 2cm))
  counter(page).update(first-page)
  let continued = context {
    let previous = query(heading.where(level: 1).before(here())).at(-1, default: none)
    let next = query(heading.where(level: 1).after(here())).at(0, default: none)
    let starts-page = next != none and next.location().page() == here().page() and next.location().position().y < 3cm
    if previous != none and not starts-page [ · #previous.body, continued]
  }
  show: lk-handout.with(
    ..arguments, size: 9pt, masthead: first-page == 1, header-suffix: continued, shows-page-count: false,
  )
  set par(leading: 0.55em, spacing: 0.8em)
  show heading.where(level: 1): set text(size: 13pt)
  set table(inset: (x: 0.7em, y: 0.35em))
  doc
}
