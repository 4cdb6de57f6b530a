-- Marks a pool as due for the planner. While a pass holds the pool, `due` has the end of its lease, and the
-- mark is kept beside the pass instead, so that finishing the pass cannot clear it. Idle workers are woken for it.
--! keys due passes

local marks = {}

local function mark(pool, at_ms)
  if at_ms < (marks[pool] or INF) then marks[pool] = at_ms end
end

local function pass_of(pool)
  local token, marked = match(get(K.passes, pool) or '', '^(.*)\t(.*)$')
  return token, tonumber(marked or '') or INF
end

closers[#closers + 1] = function()
  local any_due = false
  for pool, at_ms in pairs(marks) do
    local token, marked_ms = pass_of(pool)
    if token then
      if at_ms < marked_ms then put(K.passes, pool, token .. '\t' .. int(at_ms)) end
    elseif at_ms < (tonumber(call('ZSCORE', K.due, pool) or '') or INF) then
      score(K.due, pool, int(at_ms))
      any_due = any_due or at_ms <= now_ms
    end
  end
  return any_due and function() redis.pcall('PUBLISH', K.meta, 'pool') end or nil
end
