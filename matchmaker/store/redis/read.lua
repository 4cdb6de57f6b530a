-- Runs read commands as one snapshot, with the clock, in one reply shape for every client and protocol.
--
-- ARGV[3]  JSON: a list of commands, each [name, key name, argument...]; XINFO has its subcommand last
-- Answer   the commands' replies
--! any format

local replies = {}
for i, command in ipairs(cjson.decode(ARGV[3])) do
  local name, target = command[1], key(command[2])
  if name == 'XINFO' then
    replies[i] = call('EXISTS', target) == 1 and call(name, command[3], target) or {}
  else
    replies[i] = call(name, target, unpack(command, 3)) or ''
  end
end
return finish(replies)
