-- Looks a code up for a player, unless they have tried too many wrong ones. Counting in the same step keeps
-- simultaneous guesses from passing the limit together.
--
-- ARGV[3]  the code's field of lobby_names
-- ARGV[4]  the player's id
-- ARGV[5]  the most wrong codes in a minute
-- ARGV[6]  a random mark, by which a repeat after a lost reply counts once
-- Answer   {'found', lobby id}, {'wrong'} or {'limited', ms to wait}
--! include notes
--! keys lobby_names

local MINUTE_MS = 60000

local name, most, recent, repeated = 'codes\t' .. ARGV[4], tonumber(ARGV[5]), {}, false
for guess, at, mark in (get(K.notes, name) or ''):gmatch('((%d+):(%S+))') do
  if math.abs(now_ms - at) < MINUTE_MS then recent[#recent + 1] = guess end
  repeated = repeated or mark == ARGV[6]
end
if repeated then return finish({'wrong'}) end
if #recent >= most then
  return finish({'limited', int(match(recent[#recent - most + 1], '%d+') + MINUTE_MS - now_ms)})
end
local id = get(K.lobby_names, ARGV[3])
if id then return finish({'found', id}) end
recent[#recent + 1] = now_text .. ':' .. ARGV[6]
note(name, concat(recent, ' '), int(now_ms + MINUTE_MS))
return finish({'wrong'})
