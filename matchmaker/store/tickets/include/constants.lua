-- Numbers that the shortcut shares with the includes whose work it repeats.

-- store/monitoring/status.py labels these buckets.
local WAIT_BOUNDS_MS = {100, 500, 1000, 2000, 5000, 10000, 20000, 30000, 60000, 120000, 300000, 600000}
local SPREAD_BOUNDS = {0, 5, 10, 25, 50, 100, 200, 400, 800}

local WAITS_NEEDED, WAITS_AVERAGED = 5, 10
-- Recent waits go with retention, or after a quarter of an hour; in steps, so that their timer seldom moves.
local WAITS_LAPSE_MS = min(tonumber(applied[2] or '') or INF, 900000)
local WAITS_LAPSE_STEP_MS = floor(WAITS_LAPSE_MS / 15) + 1
-- While similar tickets are matched this often, an estimate need not look at those that wait.
local WAITS_FRESH_MS = 2000
local BAND_POINTS, LOWEST_BAND, HIGHEST_BAND = 250, -8, 24

local EARLIER_TICKETS, IDS_PER_FINAL = 4, 100
-- A window with fewer tickets than this is read in one call.
local WHOLE_WINDOW_ROWS = 16
