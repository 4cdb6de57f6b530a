-- How long one worker may keep the history's work to itself. Correctness does not rest on it.

local HISTORY_LEASE_MS = 10000

local function lease_end() return int(now_ms + HISTORY_LEASE_MS) end

-- An end that is later than any lease's is from a clock that has since been put back.
local function is_leased(end_text)
  local left_ms = (tonumber(end_text) or 0) - now_ms
  return left_ms > 0 and left_ms <= 2 * HISTORY_LEASE_MS
end
