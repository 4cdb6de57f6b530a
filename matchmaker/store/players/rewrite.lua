-- Replaces or removes rows of a hash, each only if it is as it was read.
--
-- ARGV[3]  the key's name
-- ARGV[4]  JSON: a list of [name, old value, new value or empty to remove it]
-- Answer   name and present value, in turn, of the rows that had changed

local target, changed = key(ARGV[3]), {}
for _, row in ipairs(cjson.decode(ARGV[4])) do
  local current = get(target, row[1])
  if current == row[2] then
    put(target, row[1], row[3] ~= '' and row[3])
  elseif current then
    changed[#changed + 1] = row[1]
    changed[#changed + 1] = current
  end
end
return finish(changed)
