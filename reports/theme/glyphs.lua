-- Typst draws an empty box for a character that no font has, and says nothing.
local findings = require("findings")
local glyphs = {}

-- Typst's own fonts have Latin, Greek, Cyrillic and the usual punctuation and operators.
local function is_doubtful(code)
  return code > 0x45f
    and not (code >= 0x2000 and code <= 0x22ff)
    and not (code >= 0xfe00 and code <= 0xfe0f)
    and code ~= 0xfeff
    and code < 0xe0000
end

-- Text pasted from a symbol font holds private codes, which mean nothing in any other font.
function glyphs.spell_private(element)
  if not element.text:match("[\238\239]") then return nil end
  element.text = element.text:gsub(utf8.charpattern, function(character)
    local code = utf8.codepoint(character)
    return (code >= 0xe000 and code <= 0xf8ff or code == 0xfffe or code == 0xffff)
      and ("[U+%04X]"):format(code)
  end)
  return element
end

-- For an archival PDF it does say, so the doubtful characters are first tried in one.
local function first_undrawable(characters, meta)
  local folders = pandoc.List({ os.getenv("TYPST_FONT_PATHS") })
  local own = meta["font-paths"] or {}
  folders:extend(
    pandoc.List(pandoc.utils.type(own) == "Inlines" and { own } or own):map(pandoc.utils.stringify)
  )
  return pandoc.system.with_temporary_directory("glyphs", function(folder)
    local command = { "compile", "--pdf-standard", "a-2b", "--diagnostic-format", "short" }
    for _, fonts in ipairs(folders) do
      table.move({ "--font-path", fonts }, 1, 2, #command + 1, command)
    end
    local probe, log =
      pandoc.path.join({ folder, "probe.typ" }), pandoc.path.join({ folder, "log" })
    io.open(probe, "wb"):write(table.concat(characters, "\n\n")):close()
    local line = ('"%s" "%s" "%s" 2>"%s"'):format(
      quarto.paths.typst(),
      table.concat(command, '" "'),
      probe,
      log
    )
    os.execute(pandoc.system.os == "mingw32" and '"' .. line .. '"' or line)
    local number =
      findings.read(log):match("probe%.typ:(%d+):%d+: error:[^\n]*could not be displayed")
    return number and characters[math.ceil(tonumber(number) / 2)]
  end)
end

function glyphs.check(doc)
  local characters, clues, cell = {}, {}, ""
  local function look(element)
    for _, code in utf8.codes(element.text:match("[\209-\244]") and element.text or "") do
      local character = utf8.char(code)
      if is_doubtful(code) and not clues[character] then
        table.insert(characters, character)
        clues[character] = cell
      end
    end
    if element.t == "CodeBlock" and element.classes:includes("cell-code") then
      cell = element.text
    end
  end
  doc:walk({ traverse = "topdown", Str = look, Code = look, CodeBlock = look, Math = look })
  local missing = #characters > 0 and quarto.paths.typst and first_undrawable(characters, doc.meta)
  if not missing then return end
  local message =
    "No font on this computer can draw %s (U+%04X). Install one that can, such as a Noto font."
  findings.add("ERROR", message:format(missing, utf8.codepoint(missing)), missing, clues[missing])
end

return glyphs
