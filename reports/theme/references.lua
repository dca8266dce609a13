-- A reference that leads nowhere gets a warning, where Typst would stop and the HTML say nothing.
local findings = require("findings")
local references = {}

local function known_citations(doc)
  local known = {}
  local done, _, entries = pcall(pandoc.log.silence, pandoc.utils.references, doc)
  if not done then return setmetatable(known, { __index = function() return true end }) end
  for _, entry in ipairs(entries) do
    known[entry.id] = true
  end
  return known
end

local function count_labels(doc)
  local counts = {}
  local function count(element)
    if element.identifier then
      counts[element.identifier] = (counts[element.identifier] or 0) + 1
    end
    for label in (element.format == "typst" and element.text or ""):gmatch("%f[(%S]<([%w_:.-]+)>") do
      counts[label] = 1
    end
  end
  doc:walk({ Block = count, Inline = count })
  return counts
end

function references.filter(doc, is_pdf)
  local citations, labels
  return {
    Cite = function(cite)
      citations = citations or known_citations(doc)
      local unknown = cite.citations:find_if(function(each) return not citations[each.id] end)
      if not unknown then return nil end
      local message =
        "@%s is in no bibliography, so it is printed as typed. Write \\@ for a plain @."
      findings.add("WARNING", message:format(unknown.id), "@" .. unknown.id)
      return pandoc.Inlines(pandoc.utils.stringify(cite.content))
    end,
    -- This is what Quarto leaves of a cross-reference that it couldn't resolve.
    Strong = function(strong)
      local label = pandoc.utils.stringify(strong):match("^%?(@%S+)$")
      if label then
        findings.add("WARNING", ("Unable to resolve crossref %s"):format(label), label)
      end
    end,
    Link = is_pdf
        and function(link)
          if link.target ~= "" and not link.target:match("^#") then return nil end
          labels = labels or count_labels(doc)
          if link.target:len() < 2 or labels[link.target:sub(2)] ~= 1 then return link.content end
        end
      or nil,
  }
end

return references
