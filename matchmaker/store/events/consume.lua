-- Creates a consumer group if need be, and takes over events that another consumer left unacknowledged.
--
-- ARGV[3]  the group
-- ARGV[4]  the consumer
-- ARGV[5]  the most events to take
-- ARGV[6]  for how many ms they must have been left
-- Answer   the stream's entries

despite_maxmemory()
-- Fails only because the group exists.
redis.pcall('XGROUP', 'CREATE', K.events, ARGV[3], '0', 'MKSTREAM')
return finish(call('XAUTOCLAIM', K.events, ARGV[3], ARGV[4], ARGV[6], '0', 'COUNT', ARGV[5])[2])
