-- A step to format 3: counts each queue's split pools, which format 1 did not.
--! keys pools

local totals = {}
for _, field in ipairs(call('HKEYS', K.stats)) do
  if match(field, '^%S+ pools$') then put(K.stats, field, false) end
end
for _, pool in ipairs(call('SMEMBERS', K.pools)) do
  local field = match(pool, '^[^:]*') .. ' pools'
  totals[field] = (totals[field] or 0) + 1
  put(K.stats, field, int(totals[field]))
end
return finish('done')
