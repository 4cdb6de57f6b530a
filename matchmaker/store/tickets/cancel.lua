-- Cancels tickets. One that is placing only loses its requeue; one that is proposed is left for the
-- caller to decline. An id that has not arrived is blocked, so that a slow submit cannot revive it.
--
-- ARGV[3]  the reason
-- ARGV[4]  ticket ids, separated by tabs
-- Answer   one state a line
-- Events   ticket.cancelled, ticket.expired
--! include states

local reason, ids, answers = ARGV[3], split(ARGV[4], '[^\t]+'), {}
load_tickets(ids)
for i, id in ipairs(ids) do
  local t = tickets[id]
  if not t then
    t = parse_ticket(id, 'cancelled\t\t' .. now_text .. '\t\tbefore_arrival\t\t\t\t\t\t' .. now_text .. ('\t'):rep(13))
    announce(t)
    save(t)
  else
    cancel(t, reason)
  end
  answers[i] = state(t)
end
return finish(concat(answers, '\n'))
