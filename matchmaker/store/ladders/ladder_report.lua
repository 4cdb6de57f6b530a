-- Decides a duel. On a rated ladder the first call fetches what Python needs for the rating, and the
-- second decides the duel and applies that change in one step.
--
-- Options  round, player (the winner), call (a token), board (if rated). Without a player, it rates a forfeit
--          that is owed: the one in `rank`, if that is given.
-- ARGV[4]  JSON: the change (store/matches/snapshots.py), or empty
-- Answer   {done | decided | left, rank, duel} | {rate, round, rank, duel, round's start, CT's rating, T's rating}
--          | {other_round, round} | {absent} | {waiting} | {bye} | {none} | {again}
-- Events   ladder.decided, ladder.left, and the change's own
--! include ladders changes

local kept = receipt()
if kept then return finish({'done', match(kept, '^(%d+)\t(.*)')}) end
if drop_silent() then return finish_and_schedule({'again'}) end
local round, owed = head('round'), forfeits()
if round ~= (o.round or round) then return finish({'other_round', round}) end

local d, side
if o.player then
  d, side = duel_of(o.player)
  if not d then return finish({place_of(o.player) and 'waiting' or 'absent'}) end
  if d.t == '' then return finish({'bye'}) end
  -- A report shows that the server is alive, so it also rates a duel whose loser has fallen silent.
  if not (undecided(d) or o.board and side and d.winner == '') then
    local word = d.winner == o.player and 'done' or not side and 'left' or d.winner ~= '' and 'decided' or 'done'
    return finish({word, d.rank, duel_record(d)})
  end
  d.winner = o.player
else
  local rank = table.remove(owed)
  if not rank or rank ~= (o.rank or rank) then return finish({'none'}) end
  d = parse_duel(rank, get(L.duels, rank))
end

if o.board then
  local change = ARGV[4] ~= '' and cjson.decode(ARGV[4])
  -- A restore has brought its result back.
  local is_rated = change and get(K.matches, change.matches[1].id)
  if not change or not is_rated and obstacle(change) then
    local board = key('board:' .. o.board)
    local ct_rating, t_rating = get(board, d.ct) or '', get(board, d.t) or ''
    return finish({'rate', round, d.rank, duel_record(d), get(L.head, 'started'), ct_rating, t_rating})
  end
  if not is_rated then apply_change(change) end
  d.match = change.matches[1].id
end
if not o.player then keep_forfeits(owed) elseif d.present == 'ct' then add_to_head('undecided', -1) end
put(L.duels, d.rank, duel_record(d))
keep_receipt(d.rank .. '\t' .. duel_record(d))
tell('decided', format('"round":%d,"rank":%s,"winner_id":%s,"loser_id":%s,"match_id":%s', round, d.rank,
  quote(d.winner), quote(d.winner == d.ct and d.t or d.ct), d.match == '' and 'null' or quote(d.match)))
return finish_and_schedule({'done', d.rank, duel_record(d)})
