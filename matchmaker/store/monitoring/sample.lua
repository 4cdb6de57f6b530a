-- Keeps one sample of each queue's totals per interval, whoever calls it and however often.
--
-- ARGV[3]  JSON: queues (names), fields and extras (of a queue's statistics), scales (by queue), every_ms, keep_ms
-- Answer   1 if this call took the sample, else 0
-- A sample is the time, then a line for each queue: its name, its depth, and the fields' values.
-- The extras have a line of their own, under the name and a plus.
-- In place of the depth it has the window's scale in thousandths, or 0 without a `target_wait`.
-- Under the name and a star is when the queue was first sampled. The line /ladders has their total of duels.
--! keys samples

local o = cjson.decode(ARGV[3])
local slot_ms = now_ms - now_ms % o.every_ms
if call('ZCOUNT', K.samples, int(slot_ms), int(slot_ms)) > 0 then return finish(0) end

local function totals(queue, fields)
  local names = {}
  for i, field in ipairs(fields) do names[i] = queue .. ' ' .. field end
  local values = fetch(K.stats, names)
  for i = 1, #names do values[i] = values[i] or '0' end
  return concat(values, ' ')
end

local lines = {now_text, '/ladders ' .. (get(K.stats, '/ladder_duels') or '0')}
for _, queue in ipairs(o.queues) do
  local arrivals = key('arrivals:' .. queue)
  if missing then return missing end
  lines[#lines + 1] = queue .. ' ' .. int(call('ZCARD', arrivals)) .. ' ' .. totals(queue, o.fields)
  lines[#lines + 1] = queue .. '+ ' .. int(o.scales[queue] or 0) .. ' ' .. totals(queue, o.extras)
  if not get(K.stats, queue .. ' first sampled') then put(K.stats, queue .. ' first sampled', now_text) end
  lines[#lines + 1] = queue .. '* ' .. get(K.stats, queue .. ' first sampled')
end

call('ZREMRANGEBYSCORE', K.samples, '-inf', '(' .. int(slot_ms - o.keep_ms))
-- After the clock has stepped back, later samples would have totals from the past.
call('ZREMRANGEBYSCORE', K.samples, int(slot_ms), '+inf')
call('ZADD', K.samples, int(slot_ms), concat(lines, '\n'))
call('PEXPIRE', K.samples, int(o.keep_ms))
return finish(1)
