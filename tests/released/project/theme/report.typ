// Quarto's own callout can't break across pages, and loses whatever overflows.
#let callout(body: [], title: "", background_color: luma(230), icon_color: black, ..rest) = block(
  width: 100%,
  breakable: true,
  stroke: (left: 2pt + icon_color),
  {
    block(width: 100%, inset: (x: 9pt, y: 6pt), below: 0pt, sticky: true, fill: background_color, strong(title))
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
#show figure: set block(above: 1.2em, below: 1.2em)
#show figure.where(kind: table): set block(breakable: true)
#show figure.where(kind: "quarto-float-tbl"): set block(breakable: true)
#show figure.where(kind: "quarto-float-tbl"): set align(left)

#set table(inset: (x: 5pt, y: 3.5pt), fill: (_, row) => if calc.odd(row) { luma(246) })
#show table.cell.where(y: 0): strong
#show table.cell: set block(breakable: false)
#show table: it => {
  let columns = it.columns.len()
  set text(size: if columns <= 7 { 9pt } else if columns <= 10 { 7.5pt } else { 75pt / columns }, hyphenate: false)
  set par(justify: false)
  // A short table stays on one page.
  block(breakable: it.children.len() > 14 * columns or repr(it).len() > 12000, it)
}
