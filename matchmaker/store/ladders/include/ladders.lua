-- One ladder's keys, duels and timer. docs/ladder.md describes the keys.
--
-- ARGV[3]  JSON: the script's own options, and the ladder's name and heartbeat_ms (store/ladders/calls.py)
--! include players notes
--! keys ladder_deadlines matches

local DUEL = '^' .. ('([^\t]*)\t'):rep(5) .. '(.*)'
local DROPS_PER_SCRIPT = 150
local RECEIPT_MS = 60000

local o = cjson.decode(ARGV[3])
local L = {
  head = key('ladder:' .. o.name), members = key('ladder_members:' .. o.name), line = key('ladder_line:' .. o.name),
  duels = key('ladder_duels:' .. o.name), seats = key('ladder_seats:' .. o.name),
}

local function head(field) return tonumber(get(L.head, field) or '0') end
local function add_to_head(field, by) put(L.head, field, int(head(field) + by)) end

local function tell(what, fields)
  emit('ladder.' .. what, '{"ladder":"' .. o.name .. '",' .. fields .. '}')
end

-- A call that is sent again after a lost reply finds its own receipt.
local function receipt() return get(K.notes, 'ladder\t' .. o.call) end
local function keep_receipt(answer) note('ladder\t' .. o.call, answer, int(now_ms + RECEIPT_MS)) end

-- `present` has c and t for the sides that are still there, and `winner` is the reported one.
local function parse_duel(rank, record)
  local ct, t, present, winner, match_id, venue = match(record, DUEL)
  return {rank = rank, ct = ct, t = t, present = present, winner = winner, match = match_id, venue = venue}
end

local function duel_record(d) return concat({d.ct, d.t, d.present, d.winner, d.match, d.venue}, '\t') end
local function undecided(d) return d.present == 'ct' and d.winner == '' end

local function ranks_in_use()
  local ranks = {}
  for rank = 1, math.ceil(head('seated') / 2) do ranks[rank] = int(rank) end
  return ranks
end

-- The duel in which the player began this round, and their side unless they have left.
local function duel_of(id)
  local rank = get(L.seats, id)
  if not rank then return nil end
  local d = parse_duel(rank, get(L.duels, rank))
  return d, match(d.present, id == d.ct and 'c' or 't')
end

local function place_of(id)
  local d, side = duel_of(id)
  local ahead = call('ZRANK', L.line, id)
  return (side or ahead) and {'placed', head('round'), side and tonumber(d.rank) or 0, ahead and ahead + 1 or 0}
end

-- The ranks of the duels that were won by forfeit, and that Python has yet to rate.
local function forfeits() return split(get(L.head, 'forfeits') or '', '%d+') end
local function keep_forfeits(ranks) put(L.head, 'forfeits', ranks[1] and concat(ranks, ' ') or false) end

-- A server that fails silences both players at once, so the other must have been heard well after this one.
local function outlasts(other, id)
  return call('ZSCORE', L.members, other) - call('ZSCORE', L.members, id) > o.heartbeat_ms / 2
end

local function drop(id, reason)
  local d, side = duel_of(id)
  if side then
    if undecided(d) then
      add_to_head('undecided', -1)
      local other = id == d.ct and d.t or d.ct
      if o.board and (reason == 'requested' and o.forfeit or reason ~= 'requested' and outlasts(other, id)) then
        d.winner = other
        keep_forfeits({d.rank, unpack(forfeits())})
      end
    end
    d.present = d.present:gsub(side, '')
    put(L.duels, d.rank, duel_record(d))
  end
  score(L.line, id, false)
  score(L.members, id, false)
  local p = player(id)
  if p then
    p.ladder = ''
    keep_live_matches(p)
    save_player(id, p)
  end
  tell('left', '"player_id":' .. quote(id) .. ',"reason":"' .. reason .. '"')
end

-- Every script starts with this and, if it drops anyone, answers `again`: none depends on a tick.
local function drop_silent()
  if not o.heartbeat_ms or head('listening_since') + o.heartbeat_ms > now_ms then return false end
  local silent = call('ZRANGE', L.members, '-inf', int(now_ms - o.heartbeat_ms), 'BYSCORE', 'LIMIT', '0', int(DROPS_PER_SCRIPT))
  for _, id in ipairs(silent) do drop(id, 'heartbeat_ttl') end
  return silent[1] ~= nil
end

-- A lone player's round has nothing to decide, and lasts until time is up or somebody comes.
local function round_due_ms()
  local over = head('undecided') == 0 and (head('seated') > 1 or call('EXISTS', L.line) == 1)
  return over and min(head('started'), now_ms) or head('ends')
end

-- `finish` for a script that may have changed when the ladder next needs a tick.
local function finish_and_schedule(answer)
  local reply = finish(answer)
  if missing then return reply end
  despite_maxmemory()
  local quietest = call('ZRANGE', L.members, '0', '0', 'WITHSCORES')[2]
  if quietest then
    local silent_ms = max(tonumber(quietest), head('listening_since')) + (o.heartbeat_ms or INF)
    call('ZADD', K.ladder_deadlines, int(min(round_due_ms(), silent_ms)), o.name)
  else
    call('ZREM', K.ladder_deadlines, o.name)
    call('UNLINK', L.duels, L.seats)
    call('HDEL', L.head, 'seated', 'undecided', 'started', 'ends', 'forfeits')
  end
  return reply
end
