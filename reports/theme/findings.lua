-- Warnings and errors that name a line of the author's own file.
--
-- Pandoc keeps no positions, so a finding carries passages to look for, the likeliest first.
-- Found early, it travels in the document as an empty span, and so goes with any hidden content.
local findings = {}

local MARK = "casebrief-finding"
local found, passages = pandoc.List(), nil

findings.source = os.getenv("CASEBRIEF_SOURCE") or quarto.doc.input_file

function findings.beside(name)
  return pandoc.path.join({ pandoc.path.directory(findings.source), name })
end

function findings.read(path)
  local file = io.open(path, "rb")
  local text = file and file:read("a")
  if file then file:close() end
  return text
end

local function squash(text) return (text:gsub("[ \t\r\n>]+", "")) end

local function add_passage(name, text)
  local passage = { name = name, typed = text, ends = {} }
  local lines, length = {}, 0
  for line in (text .. "\n"):gmatch("(.-)\n") do
    table.insert(lines, squash(line))
    length = length + #lines[#lines]
    table.insert(passage.ends, length)
  end
  passage.text = table.concat(lines)
  table.insert(passages, passage)
end

local function add_file(path, seen)
  local text, name = not seen[path] and findings.read(path), pandoc.path.filename(path)
  if not text then return end
  seen[path], text = true, text:gsub("^\u{FEFF}", ""):gsub("\r\n", "\n")
  if name:match("%.ipynb$") then
    for number, cell in ipairs(pandoc.json.decode(text, false).cells) do
      local source = type(cell.source) == "table" and table.concat(cell.source) or cell.source
      add_passage(("%s, cell %d"):format(name, number), source)
    end
    return
  end
  add_passage(name, text)
  for included in text:gmatch("{{<%s*include%s+[\"']?(.-)[\"']?%s*>}}") do
    add_file(findings.beside(included), seen)
  end
end

local function all_passages()
  if not passages then
    passages = pandoc.List()
    add_file(findings.source, {})
  end
  return passages
end

-- The text of the document and of what it includes, or of each cell of a notebook.
function findings.texts()
  return all_passages():map(function(passage) return passage.typed end)
end

local function locate(clues)
  for _, clue in ipairs(clues) do
    for _, passage in ipairs(all_passages()) do
      local at = squash(clue) ~= "" and passage.text:find(squash(clue), 1, true)
      for line, last in ipairs(at and passage.ends or {}) do
        if last >= at then return ("%s, line %d"):format(passage.name, line) end
      end
    end
  end
  return pandoc.path.filename(findings.source)
end

-- `level` is WARNING or ERROR, and `...` are the clues.
function findings.add(level, message, ...)
  local line = ("%s: %s: %s"):format(level, locate({ ... }), message:gsub("%s+", " "))
  if not found:includes(line) then found:insert(line) end
end

function findings.mark(level, message, ...)
  local finding = pandoc.json.encode({ level, message, ... })
  return pandoc.Span({}, pandoc.Attr("", { MARK }, { finding = quarto.base64.encode(finding) }))
end

function findings.collect(span)
  if not span.classes:includes(MARK) then return nil end
  local finding = quarto.base64.decode(span.attributes.finding)
  findings.add(table.unpack(pandoc.json.decode(finding, false)))
  return {}
end

-- Prints them all, and stops the render if one is an error.
function findings.report()
  for _, line in ipairs(found) do
    io.stderr:write(line, "\n")
  end
  if found:find_if(function(line) return line:match("^ERROR") end) then os.exit(1) end
end

return findings
