-- Tells a call from its repeat after a lost reply, for changes that leave no other trace of who made them.
--! include notes

local REPEATS_WITHIN_MS = 600000

local function is_repeat(token) return get(K.notes, 'call\t' .. token) and true end
local function remember_call(token) note('call\t' .. token, '1', int(now_ms + REPEATS_WITHIN_MS)) end
