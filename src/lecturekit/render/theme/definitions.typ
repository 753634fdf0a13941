// An assessment is compiled without Quarto, so these stand in for its definitions.
#let horizontalrule = line(start: (25%, 0%), end: (75%, 0%))
#let content-to-string(it) = {
  if it == [ ] { return " " }
  if it.func() == smartquote { return if it.double { "\"" } else { "’" } }
  it.at("text", default: none)
  it.at("children", default: ()).map(content-to-string).join()
}
#show terms.item: it => block(breakable: false, strong(it.term) + block(above: 0.7em, inset: (left: 1.5em), it.description))
