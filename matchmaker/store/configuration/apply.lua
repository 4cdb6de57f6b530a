-- Replaces the configuration and the queues' states, and marks the pools that they affect.
--
-- ARGV[3]  JSON: fields (for the meta hash), revision, secret, touched and restructured (queue names),
--          ladders (store/ladders/upkeep.py), event, audit (may be empty), history (history.py), dry_run,
--          receipt (store/keyed_calls.py), season (the old board and the state of its copy)
-- Answer   `done`, `interrupted`, `busy queue count`, or `occupied ladder count`
-- Events   the one given: config.applied or queue.<state>
--! include marks audit lasting_settings once
--! keys pools configs ladder_deadlines

local CONFIGS_KEPT = 20

local o = cjson.decode(ARGV[3])
for _, queue in ipairs(o.restructured) do
  local active = call('ZCARD', key('arrivals:' .. queue)) + (get(K.stats, queue .. ' held') or 0)
    + (get(K.stats, queue .. ' away') or 0)
  if active > 0 then return finish('busy\t' .. queue .. '\t' .. int(active)) end
end
for ladder, change in pairs(o.ladders) do
  local players = call('ZCARD', key('ladder_members:' .. ladder))
  if players > 0 and change == 'removed' then return finish('occupied\t' .. ladder .. '\t' .. int(players)) end
end
if o.dry_run then return finish('done') end

if o.season then
  local field = 'carrying:' .. o.season[1]
  if match(get(K.meta, field) or '', '^[^\t]*') ~= o.season[2] then return finish('interrupted') end
  put(K.meta, field, 'closed')
  -- An invalidation goes by this time, so it is that of the very step after which no result is carried.
  local function stamped(text) return (text:gsub('"started_at":0[.0]*', '"started_at":' .. seconds(now_ms))) end
  o.fields.seasons, o.audit = stamped(o.fields.seasons), stamped(o.audit)
end

for ladder, change in pairs(o.ladders) do
  local head = key('ladder:' .. ladder)
  if change == 'removed' then
    for _, field in ipairs(call('HKEYS', head)) do put(head, field, false) end
  elseif call('ZSCORE', K.ladder_deadlines, ladder) then
    -- Silence under the old limit is held against nobody. The next tick sets the timer by the new one.
    put(head, 'listening_since', now_text)
    score(K.ladder_deadlines, ladder, now_text)
  end
end

local touched = {}
for _, queue in ipairs(o.touched) do
  touched[queue] = call('EXISTS', key('arrivals:' .. queue)) == 1
  if touched[queue] then mark(queue, now_ms) end
end
for _, pool in ipairs(next(touched) and call('SMEMBERS', K.pools) or {}) do
  if touched[match(pool, '^[^:]*')] then mark(pool, now_ms) end
end

begin_step('settings', o.fields.version)
journal_settings(o.fields, o.history)
for name, value in pairs(o.fields) do put(K.meta, name, value) end
if not get(K.meta, 'secret') then put(K.meta, 'secret', o.secret) end
-- `explain` shows a finished ticket the limits of its own time.
put(K.configs, int(o.revision), o.fields.config)
put(K.configs, int(o.revision - CONFIGS_KEPT), false)
for name, value in pairs(o.history) do put(K.configs, name, value) end
remember_key(o.receipt)
emit(o.event[1], o.event[2])
if o.audit ~= '' then audit(o.audit) end
return finish('done')
