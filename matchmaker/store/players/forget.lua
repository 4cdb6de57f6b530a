-- Removes a player's record and notes, and their seat in a ladder's round that they have left.
--
-- ARGV[3]  JSON: player, placeholder, notes (their names), ladders (all of the realm's)
-- Answer   `done`, or `held` if they have queued again
--! include players notes

local o = cjson.decode(ARGV[3])
if held_by(o.player) then return finish('held') end
put(K.players, o.player, false)
for _, name in ipairs(o.notes) do note(name, false, false) end

local function renamed(id) return id == o.player and o.placeholder or id end

for _, ladder in ipairs(o.ladders) do
  local seats, duels = key('ladder_seats:' .. ladder), key('ladder_duels:' .. ladder)
  local rank = not missing and get(seats, o.player)
  if rank then
    local ct, t, present, winner, rest = match(get(duels, rank), '^' .. F:rep(4) .. '(.*)$')
    put(duels, rank, concat({renamed(ct), renamed(t), present, renamed(winner), rest}, '\t'))
    put(seats, o.player, false)
    put(seats, o.placeholder, rank)
  end
end
return finish('done')
