-- Starts a ladder's next round. The order is worked out here, and only the draw comes from Python, so
-- that no amount of joining, leaving and reporting can make a round start over.
--
-- Options  round (the one to end, if known), early (even if it is not due), round_ms, board, initial
-- ARGV[4]  JSON: the draw, as each arena's name, CT spawn and T spawn in turn, each a text of JSON;
--          or empty, to ask if one is needed
-- Answer   {done, round} | {draw, round} | {forfeits}, which must be rated first | {again}
-- Events   ladder.round, ladder.left
--! include ladders

if drop_silent() then return finish_and_schedule({'again'}) end
if forfeits()[1] then return finish({'forfeits'}) end
local round = head('round')
if round ~= (o.round or round) or call('EXISTS', L.members) == 0 or not o.early and round_due_ms() > now_ms then
  return finish_and_schedule({'done', round})
end
if ARGV[4] == '' then return finish({'draw', round}) end

local venues, ranks, unseated = cjson.decode(ARGV[4]), ranks_in_use(), {}

-- W1, W2, L1, W3, L2, ..., Ln. Whoever is alone in their arena is its winner, and CT wins by default.
local function survivors()
  local records, order, n, falling = fetch(L.duels, ranks), {}, 0, nil
  for i = 1, #records do
    local ct, t, present, winner = match(records[i], '^([^\t]*)\t([^\t]*)\t([^\t]*)\t([^\t]*)')
    local up, down = ct, t
    if present ~= 'ct' then
      up, down = present == 'c' and ct or present == 't' and t, nil
      if up ~= ct then unseated[#unseated + 1] = ct end
      if up ~= t then unseated[#unseated + 1] = t end
    elseif winner == t then
      up, down = t, ct
    end
    if up then order[n + 1], n = up, n + 1 end
    if falling then order[n + 1], n = falling, n + 1 end
    falling = down
  end
  order[n + 1] = falling
  return order
end

-- Highest stored rating first, and equal ones as they came. Sorting bare numbers needs no callback.
local function by_rating(ids)
  local records, ratings, rated = fetch(key('board:' .. o.board), ids), {}, {}
  for i = 1, #ids do
    local rating = records[i] and tonumber(match(records[i], '^[^\t]*')) or o.initial
    local equals = rated[rating] or {}
    if not equals[1] then rated[rating], ratings[#ratings + 1] = equals, rating end
    equals[#equals + 1] = ids[i]
  end
  table.sort(ratings)
  local sorted, n = {}, 0
  for i = #ratings, 1, -1 do
    local equals = rated[ratings[i]]
    for j = 1, #equals do sorted[n + j] = equals[j] end
    n = n + #equals
  end
  return sorted
end

local order = survivors()
local staying = #order
local room = 2 * #venues / 3 - staying
local admitted = room > 0 and call('ZRANGE', L.line, '0', int(room - 1)) or {}
for i, id in ipairs(o.board and by_rating(admitted) or admitted) do order[staying + i] = id end
if room < 0 then
  -- Arenas were taken away. The lowest players were here before anyone who waits.
  local front = tonumber(call('ZRANGE', L.line, '0', '0', 'WITHSCORES')[2] or '0')
  for behind = 1, -room do
    local id = table.remove(order)
    unseated[#unseated + 1] = id
    score(L.line, id, int(front - behind))
  end
end

local duels, seats, arenas = {}, {}, {}
for n = 1, math.ceil(#order / 2) do
  local rank, ct, t = ranks[n] or int(n), order[2 * n - 1], order[2 * n]
  local name, ct_spawn, t_spawn = venues[3 * n - 2], venues[3 * n - 1], venues[3 * n]
  duels[2 * n - 1] = rank
  duels[2 * n] = ct .. '\t' .. (t or '') .. (t and '\tct\t\t\t' or '\tc\t\t\t') .. name .. '\t' .. ct_spawn .. '\t' .. t_spawn
  seats[4 * n - 3] = ct
  seats[4 * n - 2] = rank
  if t then
    seats[4 * n - 1] = t
    seats[4 * n] = rank
    arenas[n] = '{"rank":' .. rank .. ',"name":' .. name .. ',"player_ids":[' .. quote(ct) .. ',' .. quote(t)
      .. '],"sides":["ct","t"],"spawns":[' .. ct_spawn .. ',' .. t_spawn .. ']}'
  else
    arenas[n] = '{"rank":' .. rank .. ',"name":' .. name .. ',"player_ids":[' .. quote(ct)
      .. '],"sides":["ct"],"spawns":[' .. ct_spawn .. '],"winner_id":' .. quote(ct) .. '}'
  end
end
for n = #arenas + 1, #ranks do put(L.duels, ranks[n], false) end
local ends_ms = now_ms + o.round_ms
for field, value in pairs({round = round + 1, started = now_ms, ends = ends_ms, seated = #order, undecided = floor(#order / 2)}) do
  put(L.head, field, int(value))
end
count('/ladder_duels', floor(#order / 2))
emit('ladder.round', format('{"ladder":"%s","round":%d,"ends_at":%s,"arenas":[', o.name, round + 1, seconds(ends_ms))
  .. concat(arenas, ',') .. ']}')
if missing then return missing end

-- Overwritten in place: filling a new hash costs several times as much.
despite_maxmemory()
bulk('HDEL', L.seats, unseated)
bulk('HSET', L.seats, seats)
bulk('HSET', L.duels, duels)
if admitted[1] then call('ZREMRANGEBYRANK', L.line, '0', int(#admitted - 1)) end
return finish_and_schedule({'done', round + 1})
