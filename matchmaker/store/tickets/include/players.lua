-- Player records: latest ticket, the matches before it that may still be live, ladder, and earlier tickets.
-- A player is busy while their latest ticket is active, so a match or a cancel need not touch their record.
--! include tickets
--! keys players match_deadlines

local EARLIER_TICKETS = 4

local players = {}

local function parse_player(record)
  if not record then return false end
  local latest, match_id, ladder, earlier = match(record, '^([^\t]*)\t?([^\t]*)\t?([^\t]*)\t?(.*)$')
  return {latest = latest, match = match_id, ladder = ladder, earlier = earlier}
end

-- Also loads their latest tickets.
local function load_players(ids)
  local records, latest = fetch(K.players, ids), {}
  for i = 1, #ids do
    if players[ids[i]] == nil then
      local p = parse_player(records[i])
      players[ids[i]] = p
      if p and p.latest ~= '' then latest[#latest + 1] = p.latest end
    end
  end
  load_tickets(latest)
end

local function player(id)
  if players[id] == nil then players[id] = parse_player(call('HGET', K.players, id)) end
  return players[id]
end

local function save_player(id, p)
  players[id] = p
  local record = p.latest
  if p.match ~= '' or p.ladder ~= '' or p.earlier ~= '' then
    record = record .. '\t' .. p.match .. '\t' .. p.ladder .. '\t' .. p.earlier
  end
  put(K.players, id, (p.latest ~= '' or p.match ~= '' or p.ladder ~= '') and record)
end

-- The id of what holds the player, if anything does. An overdue ticket is expired on the way.
local function held_by(id)
  local p = player(id)
  if not p then return nil end
  if p.ladder ~= '' then return 'ladder:' .. p.ladder end
  local t = p.latest ~= '' and ticket(p.latest)
  if t and overdue(t) then expire(t) end
  return t and ACTIVE[t.status] and t.id or nil
end

local function is_live(match_id)
  return pending(zsets, K.match_deadlines)[match_id] or call('ZSCORE', K.match_deadlines, match_id)
end

local MOST_LIVE_MATCHES = 200

-- Drops the matches that are over, and puts `newest` first if it is live. So retention finds all that stay.
local function keep_live_matches(p, newest)
  local live = {newest and is_live(newest) and newest or nil}
  for id in p.match:gmatch('[^\31]+') do
    if #live < MOST_LIVE_MATCHES and id ~= newest and is_live(id) then live[#live + 1] = id end
  end
  p.match = concat(live, '\31')
end

-- The record of a player whom nothing holds, with room for a new ticket, match or ladder.
local function move_on(id)
  local p = player(id) or {latest = '', match = '', ladder = '', earlier = ''}
  local t = p.latest ~= '' and ticket(p.latest)
  if t or p.match ~= '' then keep_live_matches(p, t and t.status == 'matched' and t.match) end
  if p.latest ~= '' then
    local earlier = split(p.latest .. '\31' .. p.earlier, '[^\31]+')
    p.latest, p.earlier = '', concat(earlier, '\31', 1, min(#earlier, EARLIER_TICKETS))
  end
  return p
end
