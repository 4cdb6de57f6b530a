-- Replaces the configuration and the queues' states, and marks the pools that they affect.
--
-- ARGV[3]  JSON: fields (for the meta hash), revision, secret, touched and restructured (queue names),
--          event, dry_run
-- Answer   `done`, or `busy queue count`
-- Events   the one given: config.applied or queue.<state>
--! include marks
--! keys pools configs

local CONFIGS_KEPT = 20

local o = cjson.decode(ARGV[3])
for _, queue in ipairs(o.restructured) do
  local active = call('ZCARD', key('arrivals:' .. queue)) + (call('HGET', K.stats, queue .. ' held') or 0)
  if active > 0 then return finish('busy\t' .. queue .. '\t' .. int(active)) end
end
if o.dry_run then return finish('done') end

local touched = {}
for _, queue in ipairs(o.touched) do
  touched[queue] = call('EXISTS', key('arrivals:' .. queue)) == 1
  if touched[queue] then mark(queue, now_ms) end
end
for _, pool in ipairs(next(touched) and call('SMEMBERS', K.pools) or {}) do
  if touched[match(pool, '^[^:]*')] then mark(pool, now_ms) end
end

for name, value in pairs(o.fields) do put(K.meta, name, value) end
if not get(K.meta, 'secret') then put(K.meta, 'secret', o.secret) end
-- `explain` shows a finished ticket the limits of its own time.
put(K.configs, int(o.revision), o.fields.config)
put(K.configs, int(o.revision - CONFIGS_KEPT), false)
emit(o.event[1], o.event[2])
return finish('done')
