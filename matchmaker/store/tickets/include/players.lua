-- Player records: latest ticket, the match before it, ladder, and earlier tickets.
-- A player is busy while their latest ticket is active, so a match or a cancel need not touch their record.
--! include tickets
--! keys players match_deadlines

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

-- A match that is over does not displace one that is still live.
local function remember_match(p, id)
  if p.match == '' or not is_live(p.match) or is_live(id) then p.match = id end
end

-- The record of a player whom nothing holds, with room for a new ticket, match or ladder.
local function move_on(id)
  local p = player(id) or {latest = '', match = '', ladder = '', earlier = ''}
  if p.latest ~= '' then
    local t = ticket(p.latest)
    if t and t.status == 'matched' then remember_match(p, t.match) end
    local earlier = split(p.latest .. '\31' .. p.earlier, '[^\31]+')
    p.latest, p.earlier = '', concat(earlier, '\31', 1, min(#earlier, EARLIER_TICKETS))
  end
  return p
end
