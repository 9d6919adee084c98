//! Subscribes to the UI Automation events of an app's windows.
//!
//! A process may add and remove handlers on one thread only, so one thread serves all watches.

use std::collections::HashMap;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{Sender, channel, sync_channel};
use std::sync::{Arc, OnceLock};

use desktop::{Change, Deadline, Error, NodeKey, Process, Result, WindowId};
use windows::Win32::System::Com::SAFEARRAY;
use windows::Win32::System::Variant::VARIANT;
use windows::Win32::UI::Accessibility::*;
use windows::core::{
    ComObject, HRESULT, IUnknown, IUnknown_Vtbl, Interface, Ref, implement, interface,
};

use super::client::Automation;
use super::convert::{self, Handle};
use crate::backlog::Outbox;
use crate::os::hwnd;
use crate::worker;

const EVENTS: [UIA_EVENT_ID; 4] = [
    UIA_Text_TextChangedEventId,
    UIA_SelectionItem_ElementSelectedEventId,
    UIA_SelectionItem_ElementAddedToSelectionEventId,
    UIA_SelectionItem_ElementRemovedFromSelectionEventId,
];

const PROPERTIES: [UIA_PROPERTY_ID; 7] = [
    UIA_NamePropertyId,
    UIA_IsEnabledPropertyId,
    UIA_ValueValuePropertyId,
    UIA_RangeValueValuePropertyId,
    UIA_ToggleToggleStatePropertyId,
    UIA_SelectionItemIsSelectedPropertyId,
    UIA_ExpandCollapseExpandCollapseStatePropertyId,
];

type Job = Box<dyn FnOnce(&mut HashMap<u64, Listening>) + Send>;

/// Dropping it removes the handlers.
pub struct Subscription {
    id: u64,
    jobs: Sender<Job>,
    live: Arc<AtomicBool>,
}

impl Subscription {
    /// Goes on subscribing in the background if the deadline comes first.
    pub fn start(app: Process, outbox: Outbox, deadline: &Deadline) -> Result<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        static JOBS: OnceLock<Result<Sender<Job>>> = OnceLock::new();
        let jobs = JOBS.get_or_init(|| {
            let (sender, jobs) = channel::<Job>();
            let serve = move || {
                let mut all = HashMap::new();
                jobs.into_iter().for_each(|job| job(&mut all));
            };
            worker::spawn(serve).map(|()| sender)
        });
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let subscription =
            Self { id, jobs: jobs.as_ref().map_err(Error::clone)?.clone(), live: Arc::default() };
        let (live, (done, finished)) = (subscription.live.clone(), sync_channel(1));
        subscription.post(move |all| {
            if let Ok(automation) = Automation::shared() {
                let handler = ComObject::new(Handler { app, outbox });
                let mut listening =
                    Listening { automation, handler, windows: HashMap::new(), live };
                listening.follow_windows();
                all.insert(id, listening);
            }
            let _ = done.send(());
        });
        let _ = deadline.receive(&finished);
        Ok(subscription)
    }

    /// Whether every window of the app is being heard.
    pub fn is_live(&self) -> bool {
        self.live.load(Ordering::Acquire)
    }

    pub fn follow_windows(&self) {
        self.with(Listening::follow_windows);
    }

    /// UI Automation's own focus event is for the whole desktop, and subscribing asks every app.
    pub fn report_focus(&self) {
        self.with(|listening| listening.report_focus());
    }

    fn with(&self, work: fn(&mut Listening)) {
        let (id, wanted) = (self.id, Arc::downgrade(&self.live));
        self.post(move |all| {
            // The watch and its `Listening` each hold one; a watch that has ended needs no more.
            all.get_mut(&id).filter(|_| wanted.strong_count() > 1).into_iter().for_each(work);
        });
    }

    fn post(&self, job: impl FnOnce(&mut HashMap<u64, Listening>) + Send + 'static) {
        // The thread never ends.
        let _ = self.jobs.send(Box::new(job));
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let id = self.id;
        self.post(move |all| drop(all.remove(&id)));
    }
}

struct Listening {
    automation: &'static Automation,
    handler: ComObject<Handler>,
    windows: HashMap<WindowId, IUIAutomationElement>,
    live: Arc<AtomicBool>,
}

impl Listening {
    fn follow_windows(&mut self) {
        let Ok(screen) = hwnd::screen() else { return };
        let open = screen.windows_of(self.handler.app);
        let closed: Vec<_> =
            self.windows.extract_if(|id, _| open.iter().all(|it| it.id != *id)).collect();
        closed.iter().for_each(|(_, element)| self.remove(element));
        for window in &open {
            if !self.windows.contains_key(&window.id)
                && !hwnd::is_hung(hwnd::handle(window.id))
                && let Ok(element) = self.add(window.id)
            {
                self.windows.insert(window.id, element);
            }
        }
        self.live.store(self.windows.len() == open.len(), Ordering::Release);
    }

    fn add(&self, window: WindowId) -> windows::core::Result<IUIAutomationElement> {
        let (Automation { root, identity, .. }, scope) = (self.automation, TreeScope_Subtree);
        let (on_event, on_property, on_structure) = self.handlers();
        // SAFETY: All the objects are live, and UI Automation holds the handler while it needs it.
        unsafe {
            let element = root.ElementFromHandle(hwnd::handle(window))?;
            let add_all = || {
                root.AddPropertyChangedEventHandlerNativeArray(
                    &element,
                    scope,
                    identity,
                    &on_property,
                    &PROPERTIES,
                )?;
                root.AddStructureChangedEventHandler(&element, scope, None, &on_structure)?;
                let add = |event| {
                    root.AddAutomationEventHandler(event, &element, scope, identity, &on_event)
                };
                EVENTS.into_iter().try_for_each(add)
            };
            add_all().inspect_err(|_| self.remove(&element))?;
            Ok(element)
        }
    }

    fn remove(&self, element: &IUIAutomationElement) {
        let (root, (on_event, on_property, on_structure)) =
            (&self.automation.root, self.handlers());
        // SAFETY: All the objects are live. Removing a handler that is not there only fails.
        unsafe {
            let _ = root.RemovePropertyChangedEventHandler(element, &on_property);
            let _ = root.RemoveStructureChangedEventHandler(element, &on_structure);
            for event in EVENTS {
                let _ = root.RemoveAutomationEventHandler(event, element, &on_event);
            }
        }
    }

    fn handlers(
        &self,
    ) -> (
        IUIAutomationEventHandler,
        IUIAutomationPropertyChangedEventHandler,
        IUIAutomationStructureChangedEventHandler,
    ) {
        let on_property = self.handler.to_interface::<PropertyHandler>().into_raw();
        // SAFETY: The two are one interface, and the reference is handed over.
        let on_property = unsafe { Interface::from_raw(on_property) };
        (self.handler.to_interface(), on_property, self.handler.to_interface())
    }

    fn report_focus(&self) {
        let is_in_front = || {
            let screen = hwnd::screen().ok()?;
            (screen.window_for(screen.foreground?)?.pid == self.handler.app.pid).then_some(())
        };
        let Automation { root, identity, .. } = self.automation;
        // SAFETY: The request is live.
        let focused =
            is_in_front().and_then(|()| unsafe { root.GetFocusedElementBuildCache(identity) }.ok());
        if let Some(element) = is_in_front().and(focused) {
            self.handler.report(Some(&element), Change::Focus);
        }
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.windows.values().for_each(|element| self.remove(element));
    }
}

/// UI Automation calls it on threads of its own.
#[implement(IUIAutomationEventHandler, PropertyHandler, IUIAutomationStructureChangedEventHandler)]
struct Handler {
    app: Process,
    outbox: Outbox,
}

impl Handler {
    fn report(&self, element: Option<&IUIAutomationElement>, change: fn(NodeKey) -> Change) {
        let key = element.map(|it| convert::key(self.app, it, ())).filter(Handle::is_identified);
        self.outbox.put(key.map_or(Change::Structure, change));
    }
}

impl IUIAutomationEventHandler_Impl for Handler_Impl {
    fn HandleAutomationEvent(
        &self,
        sender: Ref<IUIAutomationElement>,
        _: UIA_EVENT_ID,
    ) -> windows::core::Result<()> {
        self.report(sender.as_ref(), Change::Node);
        Ok(())
    }
}

/// `IUIAutomationPropertyChangedEventHandler` under another name. The bindings' own version drops
/// the new value, which belongs to the caller, and so frees every changed text twice.
#[interface("40cd37d4-c756-4b0c-8c6f-bddfeeb13b50")]
unsafe trait PropertyHandler: IUnknown {
    fn changed(
        &self,
        sender: Ref<IUIAutomationElement>,
        property: i32,
        value: ManuallyDrop<VARIANT>,
    ) -> HRESULT;
}

impl PropertyHandler_Impl for Handler_Impl {
    unsafe fn changed(
        &self,
        sender: Ref<IUIAutomationElement>,
        _: i32,
        _: ManuallyDrop<VARIANT>,
    ) -> HRESULT {
        self.report(sender.as_ref(), Change::Node);
        HRESULT(0)
    }
}

impl IUIAutomationStructureChangedEventHandler_Impl for Handler_Impl {
    fn HandleStructureChangedEvent(
        &self,
        _: Ref<IUIAutomationElement>,
        _: StructureChangeType,
        _: *const SAFEARRAY,
    ) -> windows::core::Result<()> {
        self.outbox.put(Change::Structure);
        Ok(())
    }
}
