-- Runs after Quarto's own filters, and gives lecturekit's blocks their form in each format.

local GUARD = "\u{2060}"

local NUMBERED_TEX = "^(.*)\\qquad%((A?%d+)%)%s*$"

local function unguarded(text) return (text:gsub(GUARD, "")) end

local function quoted(text)
  return '"' .. unguarded(text):gsub('[\\"]', "\\%0"):gsub("\n", " ") .. '"'
end

local SPOKEN = {
  ["="] = " equals ", ["+"] = " plus ", ["-"] = " minus ", ["<"] = " less than ",
  [">"] = " greater than ", ["/"] = " over ", ["^"] = " to the power ", ["_"] = " sub ",
  sqrt = "square root of", le = "at most", leq = "at most", ge = "at least", geq = "at least",
  ne = "not equal to", neq = "not equal to", pm = "plus or minus", cdot = "times", mid = "given",
  sim = "is distributed as", approx = "is about", infty = "infinity", prod = "product",
  int = "integral", propto = "is proportional to", to = "tends to", ldots = "and so on",
  dots = "and so on", cdots = "and so on", widehat = "hat", overline = "bar",
  left = "", right = "", quad = "", qquad = "", text = "", mathrm = "", mathbf = "", mathbb = "",
  mathcal = "", operatorname = "", boldsymbol = "", displaystyle = "", big = "", Big = "",
}

-- TeX as it would be read aloud, for equations that come without a description.
local function spoken(tex)
  local text = tex:gsub("\\begin%b{}", " "):gsub("\\end%b{}", " "):gsub("\\\\", "; ")
  repeat
    local count
    text, count = text:gsub("\\[dt]?frac%s*(%b{})%s*(%b{})", " the fraction %1 over %2, ")
  until count == 0
  text = text:gsub("%^2", " squared "):gsub("%^{2}", " squared "):gsub("\\[,;! ]", " "):gsub("[=+<>/^_-]", SPOKEN)
  text = text:gsub("\\(%a+)", function(name) return " " .. (SPOKEN[name] or name) .. " " end)
  text = text:gsub("[{}&\\]", " "):gsub("%s+", " "):gsub("^ ", ""):gsub(" $", "")
  return text == "" and "equation" or text
end

local function title_and_body(div)
  local first = div.content[1]
  if first and first.t == "Div" and first.classes:includes("lk-title") then
    div.content:remove(1)
    return pandoc.utils.blocks_to_inlines(first.content), div.content
  end
  return pandoc.Inlines({}), div.content
end

local function between(format, before, blocks, after)
  local made = pandoc.Blocks({ pandoc.RawBlock(format, before) })
  made:extend(blocks)
  made:insert(pandoc.RawBlock(format, after))
  return made
end

local web = {
  Math = function(math)
    if math.mathtype == "InlineMath" then return end
    -- Quarto puts the number inside the formula. It belongs at the margin.
    local tex, number = math.text:match(NUMBERED_TEX)
    math.text = tex or math.text
    local parts = { pandoc.Span(math, { class = "lk-formula", tabindex = "0" }) }
    parts[2] = number and pandoc.Span("(" .. number .. ")", { class = "lk-number" })
    return pandoc.Span(parts, { class = "lk-display" })
  end,

  Table = function(tbl)
    -- Pandoc guesses widths from the dashes of a long pipe table. A browser does better.
    for _, column in ipairs(tbl.colspecs) do column[2] = nil end
    return pandoc.Div(tbl, { class = "lk-scroll", tabindex = "0" })
  end,

  Div = function(div)
    div.attributes.spoken, div.attributes.correct = nil, nil
    -- Quarto copies an image's attributes to the figure around it.
    if div.classes:includes("quarto-float") and (div.attributes.style or ""):find("aspect%-ratio") then
      div.attributes.style = nil
    end
    if not div.classes:includes("lk-folded") then return div end
    local title, body = title_and_body(div)
    title:insert(1, pandoc.RawInline("html", "<summary>"))
    title:insert(pandoc.RawInline("html", "</summary>"))
    body:insert(1, pandoc.Plain(title))
    local opening = '<details class="' .. table.concat(div.classes, " ") .. '">'
    return between("html", opening, body, "</details>")
  end,
}

local function typst(text) return pandoc.RawInline("typst", text) end

local function called(name, arguments, div)
  local title, body = title_and_body(div)
  title:insert(1, typst("#" .. name .. "(" .. arguments .. "title: ["))
  title:insert(typst("])["))
  body:insert(1, pandoc.Plain(title))
  body:insert(pandoc.RawBlock("typst", "]" .. (div.identifier == "" and "" or "<" .. div.identifier .. ">")))
  return body
end

local function without_guard(element)
  element.text = unguarded(element.text)
  return element
end

-- The steps' own descriptions of their equations, by TeX.
local described = {}
local descriptions = {
  Div = function(div)
    if div.attributes.spoken then
      div:walk({ Math = function(math) described[math.text] = div.attributes.spoken end })
    end
  end,
}

-- Pandoc puts a space between all symbols, and beside a bar or a name Typst prints it.
local function respaced(math)
  if not (math.text:find("[|;!]") or math.text:find("}%s*[(%[]") or math.text:find("quad") or math.text:find("widehat")) then
    return math
  end
  local code = pandoc.write(pandoc.Pandoc(pandoc.Plain(math)), "typst", { wrap_text = "none" })
  if code:sub(1, 1) ~= "$" then return math end
  code = code:gsub("%s+$", ""):gsub("([^\\]) (\\[|)])", "%1%2"):gsub("(\\[|(]) ", "%1")
  code = code:gsub('([%a")]) (\\[(%[])', "%1%2")
  -- It also rounds thin spaces to whole ems.
  code = code:gsub("#h%(0em%)", "thick"):gsub("#h%(%-1em%)", "#h(-0.17em)")
  return typst((code:gsub("& quad ([+-]) ", "& quad %1 med ")))
end

-- PDF/UA wants a description of every equation. Quarto wraps a numbered one in raw Typst.
local function describe_maths(inlines)
  if not inlines:find_if(function(inline) return inline.t == "Math" end) then return end
  local made, index = pandoc.Inlines({}), 1
  while index <= #inlines do
    local inline, label = inlines[index], nil
    if inline.t == "RawInline" and inline.text:find("^#math%.equation%(") and inlines[index + 2] then
      inline, label = inlines[index + 1], inlines[index + 2].text:match("<.*>")
      index = index + 2
    end
    if inline.t == "Math" then
      local name = inline.mathtype == "InlineMath" and "lk-inline" or "lk-display"
      local tex, number = inline.text:match(NUMBERED_TEX)
      if inline.mathtype == "InlineMath" then tex, number = nil, nil end
      local options = quoted(described[inline.text] or spoken(tex or inline.text))
      if number then inline.text, options = tex, options .. ", number: " .. quoted(number) end
      local opening = "#" .. name .. "(" .. options .. (label and ", numbered: true" or "") .. ")["
      made:extend({ typst(opening), respaced(without_guard(inline)), typst((label or "") .. "];") })
    else
      made:insert(inline)
    end
    index = index + 1
  end
  return made
end

local function is_equation(block)
  if not (block.t == "Para" or (block.t == "Div" and block.attributes.spoken)) then return false end
  local found = false
  block:walk({ Math = function(math) found = found or math.mathtype == "DisplayMath" end })
  return found
end

local function is_choice_question(block)
  return block.t == "Div" and block.classes:includes("lk-choice-question")
end

-- A paragraph stays on the page of its choices or its caption, and of its equation if it has no full stop.
local lead_ins = {
  -- A blank that ends a paragraph, and is not part of a sentence, gets a line of its own.
  Para = function(paragraph)
    local last = paragraph.content[#paragraph.content]
    if not (last and last.t == "Span" and last.classes:includes("lk-number-question")) then return end
    if not (last.content[1].t == "Span" and last.content[1].classes:includes("lk-blank")) then return end
    paragraph.content:remove()
    if not ("." .. pandoc.utils.stringify(paragraph)):find("[.?!]%)?%s*$") then
      paragraph.content:insert(last)
      return paragraph
    end
    local response = pandoc.Para({ typst("#lk-response["), last, typst("]") })
    if #paragraph.content == 0 then return response end
    return between("typst", "#lk-lead[", { paragraph }, "]") .. { response }
  end,
  Blocks = function(blocks)
    local made = pandoc.Blocks({})
    for index, block in ipairs(blocks) do
      local following = blocks[index + 1]
      local leads = block.t == "Para" and following and is_equation(following) and not is_equation(block)
        and not pandoc.utils.stringify(block):find("%.$")
      leads = leads or (block.t == "Para" or block.t == "Plain") and following and following.t == "Div"
        and (is_choice_question(following) or following.classes:includes("lk-caption"))
      made:extend(leads and between("typst", "#lk-lead[", { block }, "]") or { block })
    end
    return made
  end,
}

-- The children are the instruction, the list of choices and, for a reader with answers, the key.
local function write_choices(div)
  local options = "multiple: " .. tostring(div.classes:includes("lk-multiple"))
  if div.attributes.correct then options = options .. ", correct: (" .. div.attributes.correct .. ",)" end
  local inlines = pandoc.Inlines({ typst("#lk-choices(" .. options) })
  local function add_argument(prefix, blocks)
    inlines:insert(typst(", " .. prefix .. "["))
    inlines:extend(pandoc.utils.blocks_to_inlines(blocks))
    inlines:insert(typst("]"))
  end
  if div.content[3] then add_argument("key: ", { div.content[3] }) end
  add_argument("", { div.content[1] })
  for _, choice in ipairs(div.content[2].content) do add_argument("", choice) end
  inlines:insert(typst(")"))
  return pandoc.Para(inlines)
end

local WRAPPERS = { "lk-listing", "lk-caption", "lk-footnote", "lk-small", "lk-float" }

local paper = {
  Str = function(str)
    if str.text:find(GUARD) then return typst("#" .. quoted(str.text) .. ";") end
  end,
  -- PDF/UA refuses an image without alt text, such as one that Quarto makes, unless it is an artifact.
  Image = function(image)
    if #image.caption > 0 or image.attributes["fig-alt"] then return end
    return { typst("#pdf.artifact["), image, typst("];") }
  end,
  Span = function(span)
    if span.classes:includes("lk-blank") then return typst("#lk-blank();") end
  end,
  Inlines = describe_maths,
  Code = without_guard,
  CodeBlock = without_guard,
  RawInline = without_guard,
  RawBlock = without_guard,
  Div = function(div)
    if is_choice_question(div) then return write_choices(div) end
    if div.classes:includes("lk-box") then
      local options = quoted(div.classes[2]:sub(4)) .. ", "
      if div.attributes.lines then options = options .. "lines: " .. div.attributes.lines .. ", " end
      if div.classes:includes("lk-has-question") then options = options .. "max-unbroken: 20cm, " end
      return called("lk-box", options, div)
    end
    -- The list of references is filled in later.
    if div.identifier == "refs" then return between("typst", "#lk-references[", { div }, "]") end
    for _, name in ipairs(WRAPPERS) do
      if div.classes:includes(name) then return called(name, "", div) end
    end
  end,
}

if FORMAT == "typst" then return { descriptions, lead_ins, paper } end
return { web }
