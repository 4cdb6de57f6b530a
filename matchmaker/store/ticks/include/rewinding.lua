-- Retention counts from a record's end, so one that ended while the clock was ahead would stay until that
-- time really came, and in `finals` would hold up all behind it. Its retention starts now instead.
--! include finals
--! keys ended_matches

local REWOUND_PER_TICK = 200
local FINALS_AHEAD_MS = 60000
-- A match is rightly filed ahead while the game server is owed an abort.
local MATCHES_AHEAD_MS = 86400000

-- Says whether it found any.
local function rewind(first_final_ms)
  local ahead = call('ZRANGE', K.ended_matches, int(now_ms + MATCHES_AHEAD_MS), '(inf', 'BYSCORE', 'LIMIT', '0',
    int(REWOUND_PER_TICK))
  for _, id in ipairs(ahead) do score(K.ended_matches, id, now_text) end
  if first_final_ms == INF or first_final_ms <= now_ms + FINALS_AHEAD_MS then return ahead[1] ~= nil end
  despite_maxmemory()
  for _ = 1, REWOUND_PER_TICK do
    local ended, batch = match(call('LINDEX', K.finals, '0'), '^([^\t]*)(.*)$')
    if tonumber(ended) <= now_ms + FINALS_AHEAD_MS then break end
    call('RPUSH', K.finals, now_text .. batch)
    call('LPOP', K.finals)
    count_removed_finals(1)
  end
  return true
end
