// Quarto's own callout can't break across pages, and loses whatever overflows.
#let callout(body: [], title: "", background_color: luma(230), icon_color: black, ..rest) = block(
  width: 100%,
  breakable: true,
  stroke: (left: 2pt + icon_color),
  {
    // Quarto gives a callout of no kind this grey, and "None" for a missing title.
    if background_color != rgb("#e6e6e6") or "[None]" not in repr(title) {
      let bar = block.with(width: 100%, inset: (x: 9pt, y: 6pt), below: 0pt, sticky: true)
      bar(fill: background_color, strong[#metadata(none)<callout-number>#title])
    }
    block(width: 100%, inset: (left: 9pt, top: 8pt, bottom: 3pt), above: 0pt, body)
  },
)

#let byline(body) = align(center, block(below: 1.4em, { set par(spacing: 0.7em, justify: false); body }))

#show heading: set block(above: 1.5em, below: 0.8em)
#show link: set text(fill: rgb("#0072b2"))
#show raw: set text(size: 8pt)

// A long word has nowhere to wrap; as single letters it can wrap anywhere.
#show regex("\S{28,}"): word => word.text.clusters().map(box).join()

#show figure.caption: caption => block(
  width: 100%,
  sticky: caption.position == top,
  align(left, text(size: 9pt, fill: luma(60), caption)),
)
#show figure: set block(above: 1.2em, below: 1.2em, breakable: true)
#show figure.where(kind: "quarto-float-tbl"): set align(left)
#show figure: it => if type(it.kind) == str and it.kind.starts-with("quarto-callout-") {
  show <callout-number>: [#it.supplement #context it.counter.display(it.numbering). ]
  align(left, it.body)
} else if it.kind in (image, "quarto-float-fig") {
  // A picture stays with its caption, unless its panels fill more than a page.
  layout(region => block(width: 100%, breakable: measure(it, width: region.width).height > region.height, it))
} else { it }

// With no code to stay beside, a tall picture lets the text after it fill the page.
#let floating-pictures(body) = {
  show figure.where(kind: "quarto-float-fig"): it => context {
    let height = measure(it, width: page.width * 0.8).height
    if height < page.height * 0.36 or height > page.height * 0.8 { return it }
    place(if here().page() == 1 { bottom } else { auto }, float: true, it)
  }
  body
}

#set table(inset: (x: 5pt, y: 3.5pt), fill: (_, row) => if calc.odd(row) { luma(246) })
