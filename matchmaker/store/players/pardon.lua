-- Forgets a player's offences, and lifts their lock-out and quit penalty.
--
-- ARGV[3]  the player
-- ARGV[4]  the audit entry
-- Answer   1 if there was anything to pardon, else 0
-- Events   player.pardoned
--! include notes audit

local id, held = ARGV[3], false
for _, name in ipairs({'offences\t' .. id, 'quit\t' .. id}) do
  held = held or tonumber(call('ZSCORE', K.note_deadlines, name) or '0') > now_ms
  note(name, false, false)
end
if held then
  emit('player.pardoned', '{"player_id":' .. quote(id) .. '}')
  audit(ARGV[4])
end
return finish(held and 1 or 0)
