-- Expires waiting tickets whose deadline has passed.
--
-- ARGV[3]  the most to expire
-- Events   ticket.expired
--! include tickets

local ids = call('ZRANGE', K.deadlines, '-inf', now_text, 'BYSCORE', 'LIMIT', '0', ARGV[3])
load_tickets(ids)
for _, id in ipairs(ids) do
  if tickets[id] and overdue(tickets[id]) then expire(tickets[id]) else score(K.deadlines, id, false) end
end
return finish(#ids)
