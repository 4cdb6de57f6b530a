-- Renews or ends a pass over a pool. A pass that has lost its lease changes nothing.
--
-- ARGV[3]  the pool
-- ARGV[4]  the pass's token
-- ARGV[5]  `renew` or `end`
-- ARGV[6]  the end of the lease; or when the pool is next due, empty for never
-- ARGV[7]  how many of its searches ran out of steps
-- Answer   1 if the pass still held the pool
--! include marks

local pool, token, marked_ms = ARGV[3], pass_of(ARGV[3])
if token ~= ARGV[4] then return finish(0) end
local due_ms = tonumber(ARGV[6]) or INF
if ARGV[5] == 'end' then
  due_ms = min(due_ms, marked_ms)
  put(K.passes, pool, false)
  if ARGV[7] ~= '0' then count(match(pool, '^[^:]*') .. ' unfinished_searches', tonumber(ARGV[7])) end
end
score(K.due, pool, due_ms < INF and int(due_ms))
return finish(1)
