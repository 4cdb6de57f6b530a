-- Opens a tick: says what work is due, leases some of it, and trims the event stream.
-- A lease only postpones a timer, so the work of a worker that dies comes due again.
--
-- ARGV[3]  JSON: retention_ms, event_retention_ms, max_events, lease_ms, matches (the most to lease),
--          max_unarchived, history (the caller's token, if it has one), outage (the caller has found Redis away)
-- ARGV[4]  a token for a new pass, or empty if the caller wants no pool
-- Answer   {chores due, separated by spaces; a pool, or empty; match ids; `record` or `archive` if
--          the caller can do that for the history; the ledger's position; with a pool, 1 if there is any gate}
--! include gates marks trimming rewinding backlog
--! keys deadlines finals ended_matches note_deadlines match_deadlines ladder_deadlines lobby_deadlines

local TICK_RECORDED_EVERY_MS = 1000
local LONGEST_TIDY_STEP_MS = 250

local o, token = cjson.decode(ARGV[3]), ARGV[4]

-- In a busy realm something is always past its retention, and a worker would spin on it. So on Redis's
-- clock, retention advances in steps of at most a twentieth.
local function stepped(retention_ms)
  if ARGV[2] ~= '' then return retention_ms end
  return retention_ms + now_ms % min(floor(retention_ms / 20) + 1, LONGEST_TIDY_STEP_MS)
end

local leased_until, cutoff = int(now_ms + o.lease_ms), int(now_ms - stepped(o.retention_ms))

local function due(target, until_text, most)
  return call('ZRANGE', target, '-inf', until_text, 'BYSCORE', 'LIMIT', '0', most or '1')
end

local chores = {}
if due(K.deadlines, now_text)[1] then chores[#chores + 1] = 'expire' end
local first_final_ms = tonumber(match(call('LINDEX', K.finals, '0') or '', '^[^\t]*')) or INF
local history, position, unrecorded = unpack(call('HMGET', K.meta, 'history', 'ledger', 'unrecorded'))
if history ~= 'on' and (history or o.history and version ~= '') then
  -- Until the backlog is complete, a purge could take a match that is missing from it.
  chores[#chores + 1] = 'attach'
elseif first_final_ms <= tonumber(cutoff) and removable_finals(o.max_unarchived) > 0
  or due(K.ended_matches, cutoff)[1]
  or due(K.note_deadlines, int(cutoff + o.retention_ms))[1] or history and call('ZCARD', K.overdue) > o.max_unarchived then
  chores[#chores + 1] = 'purge'
end
if rewind(first_final_ms) then chores[#chores + 1] = 'rewound' end
if due(K.ladder_deadlines, now_text)[1] then chores[#chores + 1] = 'ladders' end
if due(K.lobby_deadlines, now_text)[1] then chores[#chores + 1] = 'lobbies' end
if trim_events(stepped(o.event_retention_ms), o.max_events) > 0 then chores[#chores + 1] = 'trimmed' end

local pool = token ~= '' and due(K.due, now_text)[1]
if pool then
  score(K.due, pool, leased_until)
  put(K.passes, pool, token .. '\t')
end

local matches = due(K.match_deadlines, now_text, int(o.matches))
for _, id in ipairs(matches) do score(K.match_deadlines, id, leased_until) end

if version ~= '' and math.abs(now_ms - (call('HGET', K.meta, 'ticked') or -INF)) >= TICK_RECORDED_EVERY_MS then
  put(K.meta, 'ticked', now_text)
  local stored = call('HGETALL', K.gates)
  for i = 1, #stored, 2 do
    if cjson.decode(stored[i + 1]).lapses <= now_ms then save_gate(stored[i], false) end
  end
end
if o.outage and version ~= '' then put(K.meta, 'recovered', now_text) end
local owed = o.history and history and (unrecorded and 'record' or is_owed() and 'archive')
if owed and not is_free_for(o.history) then owed = false end
return finish({concat(chores, ' '), pool or '', matches, owed or '', position or '',
  pool and call('EXISTS', K.gates) or 0})
