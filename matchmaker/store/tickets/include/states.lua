-- A ticket's state as callers see it: status, queue, match, reason, waited, estimate, assignment.
--! include tickets estimates
--! keys matches

-- The soonest among the ticket's queues.
local function best_estimate(t)
  if not t.also then return estimate(t) end
  local soonest_ms = INF
  for _, f in ipairs(filings(t)) do soonest_ms = min(soonest_ms, tonumber(estimate(f)) or INF) end
  return soonest_ms < INF and int(soonest_ms) or ''
end

local function state(t)
  local status, reason, ended, assignment = t.status, t.reason, t.ended, ''
  if overdue(t) then
    status, reason, ended = 'expired', expiry_reason(t), t.deadline
  elseif status == 'matched' then
    assignment = match(get(K.matches, t.match) or '', '^[^\n]*\n([^\n]*)') or ''
  end
  return concat({
    status, place(t.pool).queue, t.match, reason, int(max(0, (tonumber(ended) or now_ms) - t.created)),
    status == 'waiting' and best_estimate(t) or '', assignment,
  }, '\t')
end
