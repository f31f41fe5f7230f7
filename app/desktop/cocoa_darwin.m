// systray and GLFW each bring their own application delegate, and offer no way to
// extend it. So the methods that they lack are put in through the runtime.

#import <Cocoa/Cocoa.h>
#import <objc/runtime.h>

extern void conferReopened(void);

typedef NSApplicationTerminateReply (*ShouldTerminate)(id, SEL, NSApplication *);

// ownShouldTerminate is the method that the delegate came with. systray's has none.
static ShouldTerminate ownShouldTerminate;

@interface ConferDelegateMethods : NSObject
@end

@implementation ConferDelegateMethods

- (BOOL)applicationShouldHandleReopen:(NSApplication *)app hasVisibleWindows:(BOOL)visible {
	conferReopened();
	return NO;
}

// GLFW's method closes the window, which saves the field being typed in. But it then
// answers "cancel", which would stop a logout or a restart.
- (NSApplicationTerminateReply)applicationShouldTerminate:(NSApplication *)app {
	if (ownShouldTerminate != NULL) {
		ownShouldTerminate(self, _cmd, app);
	}
	return NSTerminateNow;
}

@end

// copyMethod returns the method that it replaced, or NULL.
static IMP copyMethod(SEL name, Class target) {
	Method method = class_getInstanceMethod([ConferDelegateMethods class], name);
	return class_replaceMethod(target, name, method_getImplementation(method), method_getTypeEncoding(method));
}

static void adopt(const char *delegateClass) {
	Class target = objc_getClass(delegateClass);
	copyMethod(@selector(applicationShouldHandleReopen:hasVisibleWindows:), target);
	ownShouldTerminate = (ShouldTerminate)copyMethod(@selector(applicationShouldTerminate:), target);
	// Info.plist says so too, but a program that runs outside its bundle has none.
	[[NSApplication sharedApplication] setActivationPolicy:NSApplicationActivationPolicyAccessory];
}

void confer_adopt_tray(void) { adopt("SystrayAppDelegate"); }

void confer_adopt_window(void) {
	adopt("GLFWApplicationDelegate");
	// AppKit notes which methods a delegate has when it is set.
	id delegate = [NSApp delegate];
	[NSApp setDelegate:nil];
	[NSApp setDelegate:delegate];
}

void confer_activate(void) { [NSApp activateIgnoringOtherApps:YES]; }
