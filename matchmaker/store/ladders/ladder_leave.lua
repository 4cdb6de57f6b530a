-- Takes a player off a ladder, from its line or from their duel.
--
-- Options  player, call (a token), forfeit (whether that loses them an open duel)
-- Answer   {done, round} | {absent} | {again}
-- Events   ladder.left
--! include ladders

if receipt() then return finish({'done', head('round')}) end
if drop_silent() then return finish_and_schedule({'again'}) end
if not place_of(o.player) then return finish({'absent'}) end

drop(o.player, 'requested')
keep_receipt('done')
return finish_and_schedule({'done', head('round')})
