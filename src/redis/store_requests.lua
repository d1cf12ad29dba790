-- Requests. durable/backend.hpp says what they mean.

local CLAIMED, UNCLAIMED, HELD, ENDED, MISSING = 0, 1, 2, 3, 4
local CHUNK = 1000
local requests = {}
-- Whether to do the batch a second time could be wrong, so that its reply must be kept. That holds also for
-- a write that came to nothing, since a late copy may find the data changed.
local is_unrepeatable = false

function requests.add()
  local id, payload, own_options, priority, is_for_run = word(), optional(), optional(), number(), flag()
  local ticket = ticket_of(id)
  local item = load(ticket)
  if not item then
    if ticket ~= id then call('HSET', ids, ticket, id) end
    if payload then set_rare(payloads, ticket, payload) end
    if own_options then set_rare(options, ticket, own_options) end
    move({ticket = ticket, number = forgotten + call('RPUSH', order, ticket), crashes = 0, ended_in = 0,
          holder = NOBODY, priority = priority, ended_at = 0}, PENDING, NOBODY)
  elseif is_for_run and has_ended(item) then
    say(ticket, 1)
    return describe(item)
  elseif is_for_run and item.holder == NOBODY then
    set_rare(payloads, ticket, payload)
    set_rare(options, ticket, own_options)
    if item.priority ~= priority then
      item.priority = priority
      save(item)
      if is_free(item) then put_in_backlog(item) end
    end
  end
  say(ticket, 0)
end

function requests.claim()
  local most, must_see, max_crashes, crashes_to_run_alone = number(), number(), number(), number()
  local is_idle, calls_early, excuse, takes_backlog, count = flag(), flag(), word(), flag(), number()
  is_unrepeatable = is_unrepeatable or most > 0
  local is_deferred = now < claims_from
  local room = is_deferred and 0 or most

  local function try(item)
    if not item then return MISSING end
    if item.holder ~= NOBODY then return HELD end
    if has_ended(item) then return ENDED end
    if room == 0 then return UNCLAIMED end
    local crashes = item.crashes
    if crashes >= max_crashes then
      move(item, FAILED, NOBODY, excuse .. crashes)
      item.crashes = crashes  -- Only this worker is told, so that it alone reports the failure.
      return ENDED
    end
    if crashes >= crashes_to_run_alone then
      is_deferred, room = not is_idle or room ~= most, 0
      if is_deferred then return UNCLAIMED end
    else
      room = room - 1
    end
    item.is_early = calls_early and crashes == 0
    move(item, PENDING, me)
    return CLAIMED
  end

  for i = 1, count do
    local item = load(ARGV[at + i])
    local seen = try(item)
    say(seen)
    if seen == CLAIMED then say(item.crashes, get_rare(progress, item.ticket) or '') end
    if seen == ENDED then describe(item) end
    if seen == UNCLAIMED and i > must_see then break end
  end
  at = at + count
  say(false)
  if takes_backlog and room > 0 then
    for _, ticket in ipairs(call('ZRANGE', backlog, 0, room - 1)) do
      local item = load(ticket)
      local seen = try(item)
      if seen == UNCLAIMED then break end
      say(seen, ticket)
      describe(item)
      say(get_rare(options, ticket) or '')
    end
  end
  say(false, is_deferred and 1 or 0)
end

local function own_claim()
  local item, holder = load(word()), word()
  return item and item.holder == holder and holder == me and item
end

function requests.start()
  local item = own_claim()
  if item and item.state ~= RUNNING then move(item, RUNNING, me) end
  say(item and 1 or 0)
end

function requests.save_progress()
  local item, bytes = own_claim(), word()
  is_unrepeatable = true
  say(item and 1 or 0)
  if not item then return end
  set_rare(progress, item.ticket, bytes)
  item.crashes = 0
  save(item)
end

function requests.finish()
  local item, holder, state, error, result = load(word()), word(), number(), word(), optional()
  is_unrepeatable = true
  if not item or (item.holder ~= holder and not (is_free(item) and state == SUCCEEDED)) then return say(0) end
  move(item, state, NOBODY, error)
  if result then call('HSET', results, item.ticket, result) end
  say(1, not result and state ~= PENDING and call('HGET', results, item.ticket))
end

-- These two write again what the server has lost. A success stands, even if another worker has the item by now.

local function may_restore(item, overrules)
  return item and item.state ~= SUCCEEDED and (overrules or item.holder == NOBODY or process_of(item.holder) == process)
end

function requests.restore_end()
  local item, state, error, result, time = load(word()), number(), word(), word(), number()
  if not may_restore(item, state == SUCCEEDED) then return end
  move(item, state, NOBODY, error, time)
  set_or_erase(results, item.ticket, result ~= '' and result)
end

function requests.restore_progress()
  local item, bytes = load(word()), word()
  if may_restore(item) then set_rare(progress, item.ticket, bytes) end
end

function requests.retry()
  local item
  local chunk = call('ZRANGEBYSCORE', failed, '(' .. word(), '+inf', 'LIMIT', 0, CHUNK)
  for _, ticket in ipairs(chunk) do
    item = load(ticket)
    move(item, PENDING, NOBODY)
  end
  is_unrepeatable = true
  say(#chunk == CHUNK and item.number)
end

function requests.forget()
  local item = load(ticket_of(word()))
  is_unrepeatable = true
  if not item or item.state < SUCCEEDED then return say(0) end
  remove(item)
  drop_empty_places()
  say(1)
end

function requests.time() say(now) end

function requests.forget_ended_by()
  local time, removed = number(), 0
  local after, tickets = places_after(number(), CHUNK)
  for i, ticket in ipairs(tickets) do
    local item = item_in_place(ticket, after + i)
    if item and item.state >= SUCCEEDED and item.ended_at <= time then
      remove(item)
      removed = removed + 1
    end
  end
  drop_empty_places()
  is_unrepeatable = true
  say(removed, #tickets == CHUNK and after + CHUNK)
end

-- The serial and the place in the batch only make the member unique.
function requests.add_history()
  local length, cost, key, origin = number(), optional() or false, word(), word()
  call('ZREMRANGEBYSCORE', history, '-inf', now)
  call('ZADD', history, now + length, cmsgpack.pack(now, length, cost, key, origin, process, serial, at))
end

-- Latest end first, so that entries which come and go between two chunks hide none.
function requests.read_history()
  local from, leased = number(), {}
  for _, worker in ipairs(call('ZRANGE', workers, 0, -1)) do leased[process_of(worker)] = true end
  local chunk = call('ZREVRANGE', history, from, from + CHUNK - 1)
  for _, packed in ipairs(chunk) do
    local time, length, cost, key, origin, owner = cmsgpack.unpack(packed)
    if time + length <= now then return say(false, false) end
    say(math.max(now - time, 0), length, cost and tonumber(cost), key, leased[owner] and origin)
  end
  say(false, #chunk == CHUNK and from + CHUNK)
end

function requests.count()
  local orphans = 0
  each_orphan(function(item) if item.state == RUNNING then orphans = orphans + 1 end end)
  say(totals[PENDING] + orphans, totals[RUNNING] - orphans, totals[SUCCEEDED], totals[FAILED])
end

function requests.find()
  local item = load(ticket_of(word()))
  say(item and 1 or 0)
  if item then describe(as_seen(item)) end
end

function requests.list()
  local state, after, most, bytes = number(), number(), number(), number()
  local tickets
  if state == FAILED then
    tickets = call('ZRANGEBYSCORE', failed, '(' .. after, '+inf', 'LIMIT', 0, most)
  else
    after, tickets = places_after(after, most)
  end
  for i, ticket in ipairs(tickets) do
    local item = state == FAILED and load(ticket) or item_in_place(ticket, after + i)
    if item and (as_seen(item).state == state or state < 0) then
      say(1)
      bytes = bytes - describe(item)
    end
    if bytes <= 0 or i == most then return say(0, item and item.number or after + i) end
  end
  say(0, false)
end

function requests.set_result()
  local item, bytes, state, holder = load(ticket_of(word())), word(), optional(), word()
  is_unrepeatable = true
  local is_accepted = item and (not state or tonumber(state) == item.state)
                      and (item.holder == holder or (holder == NOBODY and item.holder == me))
  if is_accepted then call('HSET', results, item.ticket, bytes) end
  say(is_accepted and 1 or 0)
end

function requests.exchange()
  local name, replaces, value = word(), flag(), optional()
  say(call('HGET', values, name))
  if not replaces then return end
  set_or_erase(values, name, value)
  is_unrepeatable = true
end
