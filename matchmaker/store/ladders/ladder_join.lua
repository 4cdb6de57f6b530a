-- Puts a player at the back of a ladder's line. For one who is on the ladder already it is a heartbeat.
--
-- Options  player; max_waiting, or none for a heartbeat only; penalties, if the realm has them;
--          exclusive, the queues whose live matches keep a player off a rated ladder
-- Answer   {placed, round, rank or 0, position or 0} | {absent} | {already_queued, holder} | {full} | {again}
--          | {locked_out, ms left} | {playing, match}
-- Events   ladder.joined, ladder.left, ticket.expired
--! include ladders lockouts playing

if drop_silent() then return finish_and_schedule({'again'}) end

local id = o.player
local placed = place_of(id)
if not placed then
  if not o.max_waiting then return finish({'absent'}) end
  local holder = held_by(id)
  if holder then return finish({'already_queued', holder}) end
  local locked_ms = o.penalties and locked_for_ms(id) or 0
  if locked_ms > 0 then return finish({'locked_out', locked_ms}) end
  local match_id = o.exclusive and live_match(id, o.exclusive)
  if match_id then return finish({'playing', match_id}) end
  local position = call('ZCARD', L.line) + 1
  if position > o.max_waiting then return finish({'full'}) end

  -- The script's first write, which Redis refuses at maxmemory.
  score(L.line, id, int(call('HINCRBY', L.head, 'arrivals', '1')))
  local p = move_on(id)
  p.ladder = o.name
  save_player(id, p)
  tell('joined', '"player_id":' .. quote(id) .. ',"position":' .. int(position))
  placed = {'placed', head('round'), 0, position}
end
score(L.members, id, now_text)
return finish_and_schedule(placed)
