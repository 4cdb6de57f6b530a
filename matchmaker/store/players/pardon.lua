-- Forgets a player's offences, and lifts their lock-out and quit penalty.
--
-- ARGV[3]  the player
-- ARGV[4]  the audit entry
-- ARGV[5]  the queues that have penalties of their own, separated by spaces
-- Answer   1 if there was anything to pardon, else 0
-- Events   player.pardoned
--! include lasting_notes audit

local id, held = ARGV[3], false
local names = {'offences\t' .. id, 'quit\t' .. id}
for queue in ARGV[5]:gmatch('%S+') do names[#names + 1] = 'offences\t' .. queue .. '\t' .. id end
for _, name in ipairs(names) do
  held = held or tonumber(call('ZSCORE', K.note_deadlines, name) or '0') > now_ms
  lasting_note(name, false, false)
end
if held then
  emit('player.pardoned', '{"player_id":' .. quote(id) .. '}')
  audit(ARGV[4])
end
return finish(held and 1 or 0)
