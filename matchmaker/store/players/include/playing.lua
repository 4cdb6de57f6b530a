-- Finds the live match of a player who wants to queue again. store/players/state.py looks in the same places.
--! include players outlines
--! keys matches

local function plays_in(id, match_id)
  -- A match that is past a deadline may be over, and only a tick can tell.
  if tonumber(call('ZSCORE', K.match_deadlines, match_id) or '0') <= now_ms then return nil end
  local record = get(K.matches, match_id)
  local m = outline(record)
  if m.backfill_of then return plays_in(id, m.backfill_of) end
  local ledger = match(record, '\n([^\n]*)$')
  if ledger ~= '' and (cjson.decode(ledger).departures or {})[id] then return nil end
  for _, player_id in ipairs(m.player_ids) do
    if player_id == id then return match_id end
  end
end

local function live_match(id)
  local p = player(id)
  if not p then return nil end
  for ticket_id in (p.latest .. '\31' .. p.earlier):gmatch('[^\31]+') do
    local t = ticket(ticket_id)
    local found_id = t and t.status == 'matched' and plays_in(id, t.match)
    if found_id then return found_id end
  end
  return p.match ~= '' and plays_in(id, p.match)
end
