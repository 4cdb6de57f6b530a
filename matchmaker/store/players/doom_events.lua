-- Lists events that name an erased player, so that no consumer group can keep them past their retention.
--
-- ARGV[3...]  the events' ids
--! include trimming

for i = 3, #ARGV do
  local entry = call('XRANGE', K.events, ARGV[i], ARGV[i])[1]
  if entry then score(K.doomed_events, ARGV[i], int(min(stamp_ms(entry), now_ms))) end
end
return finish('done')
