// Keeps formulas, images and tables within the page. typeset.lua writes the calls.

#let boxed(body) = box(stroke: 0.5pt, inset: (x: 3pt), outset: (y: 4pt), $display(body)$)

// `alt` came with Typst 0.14.
#let equation-of(body, alt, ..rest) = {
  math.equation(body, ..rest, ..if sys.version >= version(0, 14) { (alt: alt) })
}

#let in-line(formula, alt) = equation-of(formula.body, alt)

// A formula that is too wide is set smaller, or else wraps like text.
#let displayed(formula, alt, has-lines: false) = layout(region => {
  let whole = equation-of(formula.body, alt, block: true, numbering: none)
  let ratio = region.width / calc.max(measure(whole).width, 1pt)
  set align(center)
  if ratio >= 1 {
    block(width: 100%, whole)
  } else if ratio >= 0.75 or has-lines {
    text(size: 0.98em * ratio, whole)
  } else {
    par(leading: 1em, equation-of(math.display(formula.body), alt))
  }
})
#show math.equation.where(block: true): set block(breakable: true)

// Typst would crop an image that is given more room than the page has.
#show image: it => if it.width == auto and it.height == auto { it } else {
  layout(region => {
    let size = measure(it, width: if it.width != auto and it.width.ratio > 0% { region.width } else { auto })
    let ratio = calc.min(
      region.width / calc.max(size.width, 1pt),
      0.88 * region.height / calc.max(size.height, 1pt),
    )
    if ratio > 0.999 { return it }
    image(it.source, alt: it.alt, width: ratio * size.width, height: ratio * size.height)
  })
}

// Highlighted code is a row of short pieces, with no break between them unless a box is there.
#let wrapping-anywhere(body) = {
  show regex("[[:punct:]]"): mark => mark + box()
  body
}

// Quarto keeps a term and its definition on one page, however long.
#show terms.item: it => {
  block(sticky: true, below: 0.65em, strong(it.term))
  block(inset: (left: 1.5em), it.description)
}

// Typst can't refer to a heading without a number, so the reference quotes it.
#show ref: it => if it.element != none and it.element.func() == heading and it.element.numbering == none {
  link(it.target, it.element.body)
} else { it }

#let table-sizes = (9pt, 8pt, 7pt)
#let table-padding = 10pt

#let find-table(body) = if body.func() == table { body } else {
  let inner = body.at("children", default: (body.at("body", default: body.at("child", default: none)),))
  inner.filter(each => type(each) == content).map(find-table).find(each => each != none)
}

#let span-of(cell) = range(cell.x, cell.x + cell.at("colspan", default: 1))

// Each column's width without wrapping, and the least at which it still reads well.
#let column-widths(cells, words, head, size) = words.enumerate().map(((x, longest)) => {
  let width(body) = measure(text(size: size, body)).width + table-padding + 0.5pt
  let own = cells.filter(cell => span-of(cell) == (x,))
  let full = width(stack(..own.map(cell => if cell.y < head { strong(cell.body) } else { cell.body })))
  (full: full, least: calc.min(full, calc.max(width(strong(longest)), full / 5, 3 * size), 22 * size))
})

// The columns in runs that fit, each after the stub's.
#let column-groups(widths, stub, room) = {
  let needs(columns) = columns.map(x => widths.at(x).least).sum(default: 0pt)
  let repeated = if needs(range(stub)) < room / 2 { range(stub) } else { () }
  let groups = ((),)
  for x in range(widths.len()) {
    if groups.last() != () and needs(groups.last() + (x,)) > room { groups.push(repeated) }
    groups.last().push(x)
  }
  groups
}

// Every column gets its least width, and the widest give way first, down to a common limit.
#let share-out(widths, room) = {
  let (least, full) = ("least", "full").map(key => widths.map(each => each.at(key)).sum())
  if full <= room { return widths.map(_ => auto) }
  if least >= room { return widths.map(each => each.least * (room / least)) }
  let within(limit) = widths.map(each => calc.max(each.least, calc.min(limit, each.full)))
  let (low, high) = (0pt, room)
  while high - low > 0.1pt {
    let middle = (low + high) / 2
    if within(middle).sum() > room { high = middle } else { low = middle }
  }
  within(low)
}

#let some-columns(whole, columns, widths) = {
  let keep(children) = for child in children {
    if child.func() in (table.header, table.footer) {
      let is-tall = child.children.any(cell => (
        cell.at("breakable", default: false) and cell.at("rowspan", default: 1) == 1
      ))
      if is-tall { keep(child.children) } else { (child.func()(..keep(child.children)),) }
    } else if child.func() != table.cell { (child,) } else {
      let shown = span-of(child).filter(x => x in columns)
      let (body, ..fields) = child.fields()
      if shown == () { continue }
      let x = columns.position(x => x == shown.first())
      (table.cell(body, ..fields, x: x, colspan: shown.len()),)
    }
  }
  let (children, ..fields) = whole.fields()
  if type(fields.at("align", default: none)) == array { fields.align = columns.map(x => fields.align.at(x)) }
  table(..fields, columns: widths, ..keep(children))
}

#let table-title(body) = block(sticky: true, below: 0.6em, text(size: 9pt, fill: luma(60), body))

// A table wraps its text, then takes smaller type, and then splits by columns.
#let fitted-table(body, head: 1, stub: 1, words: ()) = layout(region => {
  let whole = find-table(body)
  let cells = whole.children.map(child => child.at("children", default: (child,))).flatten()
  cells = cells.filter(cell => cell.func() == table.cell)
  if cells == () { return }
  set par(justify: false)
  set text(hyphenate: false)
  show table.cell: cell => if cell.y < head { strong(cell) } else { cell }
  let (size, widths, groups) = (none, none, none)
  for each in table-sizes + (table-sizes.at(1),) {
    (size, widths) = (each, column-widths(cells, words, head, each))
    groups = column-groups(widths, calc.min(stub, words.len()), region.width)
    if groups.len() == 1 { break }
  }
  set text(size: size)
  for columns in groups {
    // The author's `tbl-colwidths` hold if they leave each column its least width.
    let is-given = groups.len() == 1 and whole.columns.zip(widths).all(((given, width)) => (
      type(given) == relative and given.ratio * region.width >= width.least
    ))
    let shares = share-out(columns.map(x => widths.at(x)), region.width)
    let part = some-columns(whole, columns, if is-given { whole.columns } else { shares })
    // A short table stays on one page, and so leaves at most a short gap.
    let is-short = cells.last().y < 16 and measure(part, width: region.width).height < region.height / 4
    block(breakable: not is-short, part)
  }
})
