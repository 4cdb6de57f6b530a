-- Tells a call from its repeat after a lost reply, for changes that leave no other trace of who made them.
--! include lasting_notes

local REPEATS_WITHIN_MS = 600000
local KEYS_KEPT_MS = 86400000

local function is_repeat(token) return get(K.notes, 'call\t' .. token) and true end
local function remember_call(token) note('call\t' .. token, '1', int(now_ms + REPEATS_WITHIN_MS)) end

-- A receipt is a name and a value (store/keyed_calls.py).
local function is_key_used(receipt) return receipt and get(K.notes, 'key\t' .. receipt[1]) end

local function remember_key(receipt)
  if receipt then lasting_note('key\t' .. receipt[1], receipt[2], int(now_ms + KEYS_KEPT_MS)) end
end
