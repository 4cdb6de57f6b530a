-- Leases matches that are due for the game server, so that other dispatchers skip them for a while.
-- It also keeps the workers' gate, which is closed while starts queue up for a free call.
--
-- ARGV[3]  JSON: most, lease_ms, abort_offset_ms, and the dispatcher's pace (store/delivery/placement.py)
--          With `read`, a list of match ids, the answer has their records, and then those of the leased ones.
-- Answer   {match ids; the aborts among them; every gate's name and record; records}
--! include gates
--! keys placements matches

local DISPATCHER_SILENCE_MS = 2000

local o = cjson.decode(ARGV[3])
local viable_from = int(max(now_ms - o.viable_ms, 0))

local function due(from, to, most)
  return most > 0 and call('ZRANGE', K.placements, from, to, 'BYSCORE', 'LIMIT', '0', int(most)) or {}
end

local ids = {}
local function lease(found, offset_ms)
  for i = 1, min(#found, o.most - #ids) do
    ids[#ids + 1] = found[i]
    score(K.placements, found[i], int(now_ms + o.lease_ms - offset_ms))
  end
end

local aborts = due('-inf', int(now_ms - o.abort_offset_ms), min(o.aborts_most, o.most))
local starts = due(viable_from, now_text, o.most - min(#aborts, o.aborts_first))
lease(starts, 0)
lease(aborts, o.abort_offset_ms)
aborts = {unpack(ids, #starts + 1)}
-- A backlog of matches that have lapsed, or are about to, must not keep the calls idle.
lease(due('0', '(' .. viable_from, o.most - #ids), 0)

local function keep_workers_gate()
  local late = call('ZCOUNT', K.placements, '0', int(now_ms - o.late_ms)) > o.wants + #starts
  local g = gate(WORKERS_GATE)
  if not (g or late) then return end
  g = g or {closed_at = now_ms, held_at = now_ms, kept_at = now_ms, proposed = 0, dispatchers = {}}
  g.dispatchers[o.name] = {wants = max(o.wants - #starts, 0), seen_at = now_ms}
  local wanted = 0
  for name, one in pairs(g.dispatchers) do
    if now_ms - one.seen_at > DISPATCHER_SILENCE_MS then g.dispatchers[name] = nil else wanted = wanted + one.wants end
  end
  -- Ready-checks are not in `placements` yet, so those let through lately are counted, and fade.
  g.proposed, g.kept_at = g.proposed * math.exp(min(g.kept_at - now_ms, 0) / o.proposals_fade_ms), now_ms
  local queued = call('ZCOUNT', K.placements, viable_from, now_text) - #starts
  g.room, g.again_ms = max(floor(wanted - queued - g.proposed + 0.5), 0), o.again_ms
  if late then g.held_at = now_ms end
  g.lapses = g.held_at + GATE_LINGERS_MS
  save_gate(WORKERS_GATE, g)
end

if o.name then keep_workers_gate() end
local records = {}
for _, some in ipairs(o.read and {o.read, ids} or {}) do
  for _, record in ipairs(fetch(K.matches, some)) do records[#records + 1] = record or '' end
end
return finish({ids, aborts, call('HGETALL', K.gates), records})
