-- Runs before Quarto's own filters, and replaces the document's body with the selected tree.
-- The .qmd holds only what Quarto must read itself: each shortcode or diagram, in a numbered div.

function Pandoc(document)
  local file <close> = assert(io.open("tree.json", "rb"))
  local tree = pandoc.read(file:read("a"), "json")
  local sources, remaining = {}, pandoc.Blocks({})
  for _, block in ipairs(document.blocks) do
    if block.t == "Div" and block.identifier:find("^lk%-source%-") then
      sources[block.identifier] = block.content
    else
      remaining:insert(block)
    end
  end
  tree = tree:walk({
    Div = function(div) return sources[div.identifier] end,
    Span = function(span)
      local blocks = sources[span.identifier]
      return blocks and pandoc.utils.blocks_to_inlines(blocks)
    end,
  })
  for key, value in pairs(tree.meta) do document.meta[key] = value end
  document.blocks = tree.blocks .. remaining
  return document
end
