-- Reads a whole ladder at one moment.
--
-- Answer   {state, round, its end in ms or 0, one duel a line from the top, one waiting player a line} | {again}
-- Events   ladder.left
--! include ladders
--! any format

if drop_silent() then return finish_and_schedule({'again'}) end

local duels, waiting = fetch(L.duels, ranks_in_use()), call('ZRANGE', L.line, '0', '-1')
return finish({'state', head('round'), head('ends'), concat(duels, '\n'), concat(waiting, '\n')})
