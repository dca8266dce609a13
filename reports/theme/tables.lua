-- Tells `fitted-table` in fit.typ what it can't see: each cell's place, and the longest words.
local tables = {}

local LONG_CELL, LONG_WORD, WORDS_MEASURED = 200, 27, 3

local function typst(text) return pandoc.RawInline("typst", text) end

-- Keeps the longest few of a column's words, each a string or a formula.
local function offer(longest, word, length)
  local at = #longest + 1
  while at > 1 and longest[at - 1].length < length do
    at = at - 1
  end
  table.insert(longest, at, { word = word, length = length })
  longest[WORDS_MEASURED + 1] = nil
end

-- Offers a cell's words, and returns its size in characters, with an allowance for each line.
local function read_cell(blocks, longest)
  local size = 0
  local function add(word)
    size = size + #word + 1
    offer(longest, word, #word)
  end
  local plain = #blocks == 1 and blocks[1].t == "Plain" and blocks[1].content
  if plain and #plain == 1 and plain[1].t == "Str" then -- Most cells, and far quicker than a walk.
    add(plain[1].text)
    return size
  end
  local function add_code(code)
    for word in code.text:gmatch("%S+") do
      add(word .. "mmm") -- Code is set wider than text.
    end
  end
  blocks:walk({
    Str = function(text) add(text.text) end,
    Code = add_code,
    CodeBlock = add_code,
    Math = function(formula) offer(longest, formula, #formula.text) end,
    LineBreak = function() size = size + 20 end,
    Block = function() size = size + 20 end,
  })
  return size
end

local function all_rows(tbl)
  local rows = pandoc.List():extend(tbl.head.rows)
  for _, body in ipairs(tbl.bodies) do
    rows:extend(body.head):extend(body.body)
  end
  return rows:extend(tbl.foot.rows)
end

-- Gives each cell its place, lets a tall row break across pages, and returns the longest words.
local function place_cells(tbl)
  local longest = pandoc.List(tbl.colspecs):map(function() return {} end)
  local filled_to = {} -- The last row that each column has filled.
  for y, row in ipairs(all_rows(tbl)) do
    local x, is_tall, cells, places = 1, false, row.cells, {}
    for at, cell in ipairs(cells) do
      while (filled_to[x] or 0) >= y do
        x = x + 1
      end
      local span = cell.col_span
      is_tall = read_cell(cell.contents, span == 1 and longest[x] or {}) > LONG_CELL or is_tall
      for column = x, x + span - 1 do
        filled_to[column] = y + cell.row_span - 1
      end
      places[at] = x
    end
    for at, cell in ipairs(cells) do
      local attributes = cell.attributes
      attributes["typst:x"], attributes["typst:y"] = tostring(places[at] - 1), tostring(y - 1)
      attributes["typst:breakable"] = tostring(is_tall or cell.row_span > 1)
    end
  end
  return longest
end

function tables.fit(tbl)
  -- Each part of a split table repeats the columns that name a row.
  local stub = math.max(tbl.bodies[1] and tbl.bodies[1].row_head_columns or 0, 1)
  local opening = ("#fitted-table(head: %d, stub: %d, words: ("):format(#tbl.head.rows, stub)
  local call = pandoc.Inlines({ typst(opening) })
  for _, column in ipairs(place_cells(tbl)) do
    call:insert(typst("["))
    for _, each in ipairs(column) do
      local is_text = type(each.word) == "string"
      call:insert(is_text and pandoc.Str(pandoc.text.sub(each.word, 1, LONG_WORD)) or each.word)
      call:insert(pandoc.LineBreak())
    end
    call:insert(typst("],"))
  end
  call:insert(typst("))["))
  local caption, closing = tbl.caption.long, pandoc.RawBlock("typst", "]")
  tbl.caption.long = {}
  local blocks = pandoc.Blocks({ pandoc.Plain(call), tbl, closing })
  if #caption == 0 then return blocks end
  return pandoc.Blocks({ pandoc.RawBlock("typst", "#table-title[") })
    .. caption
    .. { closing }
    .. blocks
end

return tables
