-- Makes a write that leaves no trace, which Redis refuses whenever it would refuse a new ticket.
--! any format

call('HSET', K.meta, '', '')
call('HDEL', K.meta, '')
return finish(1)
