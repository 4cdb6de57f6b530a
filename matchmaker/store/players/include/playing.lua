-- Finds the live match that keeps a player from another. store/players/state.py looks in the same places.
--! include players outlines
--! keys matches

-- Only a tick can tell what a passed deadline does. If none comes for this long, the player is let go.
local TICK_AWAITED_MS = 60000

local function plays_in(id, match_id, queues)
  local due_ms = tonumber(call('ZSCORE', K.match_deadlines, match_id) or '0')
  if due_ms + TICK_AWAITED_MS <= now_ms then return nil end
  local record = get(K.matches, match_id)
  local m = outline(record)
  if not queues:find(' ' .. m.queue .. ' ', 1, true) then return nil end
  if m.backfill_of then return plays_in(id, m.backfill_of, queues) end
  local books = cjson.decode(match(record, '\n([^\n]+)$') or '{}')
  if (books.departures or {})[id] then return nil end
  -- The end of another player's grace need not end the match. Their own does, for them, and so does match_ttl.
  if due_ms <= now_ms and (not books.nonces or books.nonces[id]) then return nil end
  for _, player_id in ipairs(m.player_ids) do
    if player_id == id then return match_id end
  end
end

-- Only matches of `queues` count, each of whose names stands between spaces.
local function live_match(id, queues)
  local p = player(id)
  if not p then return nil end
  local t = p.latest ~= '' and ticket(p.latest)
  for match_id in ((t and t.status == 'matched' and t.match or '') .. '\31' .. p.match):gmatch('[^\31]+') do
    local found_id = plays_in(id, match_id, queues)
    if found_id then return found_id end
  end
end
