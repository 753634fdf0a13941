-- Converts a JSON list of {text, source, target} requests on standard input, in one process.

local function convert(request)
  local options = { indented_code_classes = { "lk-indented" } }
  local document = pandoc.read(request.text, request.source, options)
  return pandoc.write(document, request.target, { html_math_method = "mathml" })
end

local responses = pandoc.List()
for _, request in ipairs(pandoc.json.decode(io.read("a"), false)) do
  local messages, succeeded, output = pandoc.log.silence(function() return pcall(convert, request) end)
  responses:insert({ messages = messages, succeeded = succeeded, output = tostring(output) })
end
io.write(pandoc.json.encode(responses))
