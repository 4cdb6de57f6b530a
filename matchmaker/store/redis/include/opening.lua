-- Opens every script: the version check and the clock.
--
-- ARGV[1]  the configuration version that the caller has, or * for any
-- ARGV[2]  the caller's clock in ms, or empty for Redis's
-- Replies  {'ok', now_ms, answer} | {'stale'} | {'need', key name...}
--! keys meta events stats

local call, concat, format, match = redis.call, table.concat, string.format, string.match
local floor, min, max, INF = math.floor, math.min, math.max, math.huge
local tonumber, pairs, unpack = tonumber, pairs, unpack
local quote = cjson.encode

local applied = call('HMGET', K.meta, 'version', 'retention_ms')
local version = applied[1] or ''
if version ~= ARGV[1] and ARGV[1] ~= '*' then return {'stale'} end

local now_text = ARGV[2]
if now_text == '' then
  local time = call('TIME')
  now_text = format('%s%03d', time[1], floor(time[2] / 1000))
end
local now_ms = tonumber(now_text)
