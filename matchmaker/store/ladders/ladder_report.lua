-- Decides a duel. On a rated ladder the first call fetches what Python needs for the rating, and the
-- second decides the duel and applies that change in one step.
--
-- Options  round, player (the winner), call (a token), board (if rated)
-- ARGV[4]  JSON: the change (store/matches/snapshots.py), or empty
-- Answer   {done | decided | left, rank, duel} | {rate, rank, duel, round's start, CT's rating, T's rating}
--          | {other_round, round} | {absent} | {waiting} | {bye} | {again}
-- Events   ladder.decided, ladder.left, and the change's own
--! include ladders changes

local kept = receipt()
if kept then return finish({'done', match(kept, '^(%d+)\t(.*)')}) end
if drop_silent() then return finish_and_schedule({'again'}) end
if head('round') ~= o.round then return finish({'other_round', head('round')}) end

local d, side = duel_of(o.player)
if not d then return finish({place_of(o.player) and 'waiting' or 'absent'}) end
if d.t == '' then return finish({'bye'}) end
if not undecided(d) then
  local word = d.winner == o.player and 'done' or d.winner ~= '' and 'decided' or side and 'done' or 'left'
  return finish({word, d.rank, duel_record(d)})
end

if o.board then
  local change = ARGV[4] ~= '' and cjson.decode(ARGV[4])
  if not change or obstacle(change) then
    local board = key('board:' .. o.board)
    return finish({'rate', d.rank, duel_record(d), get(L.head, 'started'), get(board, d.ct) or '', get(board, d.t) or ''})
  end
  apply_change(change)
  d.match = change.matches[1].id
end
d.winner = o.player
put(L.duels, d.rank, duel_record(d))
add_to_head('undecided', -1)
keep_receipt(d.rank .. '\t' .. duel_record(d))
tell('decided', format('"round":%d,"rank":%s,"winner_id":%s,"loser_id":%s,"match_id":%s', o.round, d.rank,
  quote(d.winner), quote(d.winner == d.ct and d.t or d.ct), d.match == '' and 'null' or quote(d.match)))
return finish_and_schedule({'done', d.rank, duel_record(d)})
