-- Records that a worker is alive or has stopped, and counts refusals that never reached a script.
--
-- ARGV[3]  JSON: worker, alive, places, refusals (code to count), forget_ms
--! keys workers

local o = cjson.decode(ARGV[3])
for code, n in pairs(o.refusals or {}) do count('/refused ' .. code, n) end
if o.worker then
  local known = call('HGETALL', K.workers)
  for i = 1, #known, 2 do
    if math.abs(now_ms - match(known[i + 1], '\t(.*)')) > o.forget_ms then put(K.workers, known[i], false) end
  end
  if o.places then put(K.meta, 'placer', now_text) end
  local started = match(get(K.workers, o.worker) or now_text, '^[^\t]*')
  put(K.workers, o.worker, o.alive and started .. '\t' .. now_text)
end
return finish(1)
