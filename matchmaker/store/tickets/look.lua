-- Reads tickets' states, and may renew their heartbeats or ask for a wake-up when they change.
--
-- ARGV[3]  `look`, `heartbeat` or `watch`
-- ARGV[4]  ticket ids, separated by tabs
-- Answer   one line a ticket: its deadline and state, or nothing if it is unknown
--! include states
--! any format

local action, ids, answers = ARGV[3], split(ARGV[4], '[^\t]+'), {}
load_tickets(ids)
for i, id in ipairs(ids) do
  local t = tickets[id]
  if t and ACTIVE[t.status] and not overdue(t) then
    if action == 'heartbeat' and details(t).beat ~= '' then
      t.deadline = deadline(tonumber(t.created), tonumber(t.ttl), tonumber(t.beat))
      save(t)
    elseif action == 'watch' and t.watched == '' then
      t.watched = '1'
      save(t)
    end
  end
  answers[i] = t and t.deadline .. '\t' .. state(t) or ''
end
return finish(concat(answers, '\n'))
