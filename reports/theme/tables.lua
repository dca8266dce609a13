-- Tells `fitted-table` in fit.typ what it can't see: each cell's place, and the longest words.
local tables = {}

local LONG_CELL, LONG_WORD, WORDS_MEASURED = 200, 27, 3

local function length(inlines)
  local count = 0
  inlines:walk({
    Str = function(text) count = count + utf8.len(text.text) end,
    Code = function(code) count = count + #code.text end,
    Math = function(formula) count = count + #formula.text end,
    Image = function() count = count + LONG_WORD end,
  })
  return count
end

-- Adds a cell's words to `words`, and returns about how many characters tall it may be.
local function read_cell(cell, words)
  local size = 0
  local function add(word)
    size = size + utf8.len(word) + 1
    table.insert(words, pandoc.Inlines({ pandoc.Str(pandoc.text.sub(word, 1, LONG_WORD)) }))
  end
  cell.contents:walk({
    Str = function(text) add(text.text) end,
    Code = function(code)
      for word in code.text:gmatch("%S+") do
        add(word .. "mm")
      end
    end,
    Math = function(formula) table.insert(words, pandoc.Inlines({ formula })) end,
    LineBreak = function() size = size + 20 end,
    Block = function(block) size = size + (block.text and LONG_CELL or 20) end,
  })
  return size
end

local function all_rows(tbl)
  local rows = pandoc.List(tbl.head.rows):clone()
  for _, body in ipairs(tbl.bodies) do
    rows:extend(body.head):extend(body.body)
  end
  return rows:extend(tbl.foot.rows)
end

-- The columns that name a row, which each part of a split table repeats.
local function stub_columns(tbl)
  return math.max(tbl.bodies[1] and tbl.bodies[1].row_head_columns or 0, 1)
end

function tables.fit(tbl)
  local words, taken = pandoc.List(), {} -- `taken` holds the last row that each column has filled.
  for _ in ipairs(tbl.colspecs) do
    words:insert(pandoc.List())
  end
  for y, row in ipairs(all_rows(tbl)) do
    local x, is_tall = 1, false
    for _, cell in ipairs(row.cells) do
      while (taken[x] or 0) >= y do
        x = x + 1
      end
      cell.attributes["typst:x"], cell.attributes["typst:y"] = tostring(x - 1), tostring(y - 1)
      local size = read_cell(cell, cell.col_span == 1 and words[x] or {})
      is_tall = is_tall or size > LONG_CELL
      for column = x, x + cell.col_span - 1 do
        taken[column] = y + cell.row_span - 1
      end
    end
    for _, cell in ipairs(row.cells) do
      cell.attributes["typst:breakable"] = tostring(is_tall or cell.row_span > 1)
    end
  end
  local opening = ("#fitted-table(head: %d, stub: %d, words: ("):format(
    #tbl.head.rows,
    stub_columns(tbl)
  )
  local call = pandoc.Inlines({ pandoc.RawInline("typst", opening) })
  for _, column in ipairs(words) do
    local ranked = column:map(function(word) return { word = word, length = length(word) } end)
    ranked:sort(function(a, b) return a.length > b.length end)
    call:insert(pandoc.RawInline("typst", "["))
    for at = 1, math.min(#ranked, WORDS_MEASURED) do
      call:extend(ranked[at].word):insert(pandoc.LineBreak())
    end
    call:insert(pandoc.RawInline("typst", "],"))
  end
  call:insert(pandoc.RawInline("typst", "))["))
  local caption = tbl.caption.long
  tbl.caption.long = {}
  local blocks = pandoc.Blocks({ pandoc.Plain(call), tbl, pandoc.RawBlock("typst", "]") })
  if #caption == 0 then return blocks end
  return pandoc.Blocks({ pandoc.RawBlock("typst", "#table-title[") })
    .. caption
    .. { pandoc.RawBlock("typst", "]") }
    .. blocks
end

return tables
