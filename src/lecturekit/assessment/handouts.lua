-- Writes each document on standard input with the theme's filter and template, in one process.

local request = pandoc.json.decode(io.read("a"), false)
FORMAT = request.format
local load_filters = assert(loadfile("theme/lecturekit.lua"))
local template = pandoc.template.compile(request.template, "theme/template." .. FORMAT)

local outputs = pandoc.List()
for _, entry in ipairs(request.documents) do
  local document = pandoc.read(entry.tree, "json")
  -- The filters keep state, so each document gets new ones.
  for _, filter in ipairs(load_filters()) do document = document:walk(filter) end
  outputs:insert(pandoc.write(document, FORMAT, {
    template = template,
    highlight_method = FORMAT == "typst" and "idiomatic" or "default",
    html_math_method = "mathml",
    identifier_prefix = entry.id_prefix,
    wrap_text = "none",
  }))
end
io.write(pandoc.json.encode(outputs))
