-- Reads a whole ladder at one moment.
--
-- Answer   {state, round, its end in ms or 0, one duel a line from the top, one waiting player a line} | {again}
-- Events   ladder.left
--! include ladders

if drop_silent() then return finish_and_schedule({'again'}) end

local ranks = {}
for rank = 1, math.ceil(head('seated') / 2) do ranks[rank] = int(rank) end
local waiting = call('ZRANGE', L.line, '0', '-1')
return finish({'state', head('round'), head('ends'), concat(fetch(L.duels, ranks), '\n'), concat(waiting, '\n')})
